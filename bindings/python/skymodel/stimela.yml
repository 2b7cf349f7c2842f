# Cabs for Stimela 2. A recipe gets them with `_include: (skymodel)stimela.yml`.
# The parameters are the command's options, which `skymodel COMMAND --help` describes.

lib:
  params:
    skymodel:
      ms:
        dtype: MS
        required: true
        writable: true
        info: The Measurement Set, which gets the new column
        policies: {positional_head: true}
      model:
        dtype: List[Union[File, Directory]]
        info: Sky models, which add up
        policies: {positional_head: true, repeat: list}
      data-column: str "The column to read"
      output-column: str "The column to write"
      in-place: bool "Replace the column that is read"
      force: bool "Overwrite an existing column"
      skip-done: bool "Pass over a set that already has this very result"
      strict: bool "Keep no output after a warning, and fail"
      allow: List[str] "Codes of the warnings that strict is to accept"
      wait: float "Seconds to wait for another program's lock"
      field: Union[int, str] "Fields by name or number, or all"
      window: List[Union[int, str]] "Spectral windows"
      time-range: str "START,END in UTC"
      x-feed: str "Where the X feed points, north or east"
      skip-autos: bool "Give autocorrelations no model"
      model-format: str "The models' format, if their content does not tell"
      model-scale: Union[float, str] "A factor on the model, or fit"
      allow-empty: bool "Take a model with no components as zero"
      drop-invalid: bool "Leave out components that hold NaN or lie off the sky"
      image-steps: bool "Give each channel the nearest model image, as WSClean does"
      image-order: int "The order of the polynomial in frequency through the model images"
      pol-convention: str "avg for XX = I, or sum for XX = I/2"
      time-smearing: bool "Average the model over each integration"
      bandwidth-smearing: bool "Average the model over each channel"
      horizon: Union[float, str] "Leave out components below this many degrees, or none"
      name: List[str] "Use components with these names"
      patch: List[str] "Use components in these patches"
      cone: List[str] "Use components within RA,DEC,RADIUS or centre,RADIUS"
      region: List[File] "Use components in these DS9 regions"
      min-flux: Union[float, str] "Use components of at least this flux"
      brightest: int "Use this many of the brightest components"
      flux-fraction: float "Use the brightest components, up to this share of the flux"
      exclude-name: List[str] "Leave out components with these names"
      exclude-patch: List[str] "Leave out these patches"
      exclude-cone: List[str] "Leave out components in these cones"
      exclude-region: List[File] "Leave out components in these DS9 regions"
      beam: List[str] "Primary beams, such as auto, meerkat or lofar"
      beam-mode: str "For stations, full, array-factor or element"
      beam-data: Directory "EveryBeam's coefficients"
      beam-interpolation: str "For a beam in a file, linear or cubic"
      beam-flip: str "Axes of FITS cubes to reverse, l, m or lm"
      pointing: str "RA,DEC of the beam's centre"
      feed-rotation: bool "The data still hold the parallactic and receptor angles"
      gains: str "An H5parm, as FILE[:SOLSET[/TABLE,...]]"
      gain-interpolation: str "nearest, linear or linear-wrapped"
      gain-directions: str "names or nearest"
      direction: List[str] "Parts of the model, as PATCHES or RA,DEC,RADIUS"
      device: str "auto, cpu or cuda"
      accuracy: float "The relative rms error"
      threads: int "The number of threads"
      memory: str "The most for buffers and grids, such as 4G"
      verify: bool "Check some rows against the reference sum"

cabs:
  skymodel.predict: &operation
    info: Writes the model's visibilities, by default in MODEL_DATA
    command: skymodel predict
    policies: {repeat: repeat}
    inputs:
      _use: lib.params.skymodel
      fill: float "The value for rows that are not selected, in a new column"

  skymodel.subtract:
    <<: *operation
    info: Writes the data minus the model, by default in RESIDUAL_DATA
    command: skymodel subtract
    inputs:
      _use: lib.params.skymodel
      model-column: str "A column to take as the model"
      again: bool "Subtract a model that the history says is already subtracted"
      write-flags: bool "Flag the samples whose solution is flagged"
    outputs:
      report: &report {dtype: File, required: false, info: A page with pictures of the result}

  skymodel.add:
    <<: *operation
    info: Writes the data plus the model, by default in SUM_DATA
    command: skymodel add
    inputs:
      _use: lib.params.skymodel
      model-column: str "A column to take as the model"

  skymodel.peel:
    <<: *operation
    info: Solves for gains in some directions and subtracts with them, by default in RESIDUAL_DATA
    command: skymodel peel
    inputs:
      _use: lib.params.skymodel
      solve: str "phase, scalar, diagonal or full"
      solve-times: Union[int, str] "The length of a solution's cell, as a count or as 60s"
      solve-channels: Union[int, str] "Its width, as a count or as 2MHz"
      solve-uv-range: str "The baselines that count, as MIN,MAX"
      subtract-all: bool "Subtract the rest of the model too"
      again: bool "Subtract a model that the history says is already subtracted"
    outputs:
      report: *report
      save-gains: {dtype: File, required: false, info: An H5parm of the gains}
