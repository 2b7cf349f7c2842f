# stimela run stimela.yml ms=obs.ms model=sources.txt
_include: (skymodel)stimela.yml

opts:
  backend:
    select: native

subtract-continuum:
  inputs:
    ms: {dtype: MS, required: true}
    model: {dtype: File, required: true}
  steps:
    subtract:
      cab: skymodel.subtract
      params:
        ms: =recipe.ms
        model: ["{recipe.model}"]
        output-column: LINE_DATA
        verify: true
        report: report.html
