a:
- ra: 10
  dec: &d -27
  comp_type: {shapelet: {maj: 2, min: 1, pa: *d, coeffs: [{n1: 1, n2: 2, value: 1}]}}
  flux_type: {list: [{freq: 2e9, i: 2, v: 1}, {freq: 1e9, i: 1}]}
"b": [{"ra":1,"dec":2,"comp_type":"point","flux_type":{"curved_power_law":{"si":-1,"q":1,"fd":{"freq":1e9,"i":1}}}}]
