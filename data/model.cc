# A made-up radio galaxy and four field sources. This is a component table, not C++.
name        flux   deltax[arcsec]  deltay[arcsec]  major[arcsec]  minor[arcsec]  posangle  spectral_index  ref_freq
core        1.20       0               0                0              0             0        -0.1          1.4e9
east_lobe   2.10      48              27               40             22            60        -0.9          1.4e9
east_spot   0.45      66              38                0              0             0        -0.6          1.4e9
west_lobe   1.70     -52             -30               44             25            55        -0.9          1.4e9
west_spot   0.30     -73             -41                0              0             0        -0.6          1.4e9
field_1     0.25     210            -140                0              0             0        -0.7          1.4e9
field_2     0.12    -180             230                0              0             0        -0.8          1.4e9
field_3     0.08      95             260               12             12             0        -0.7          1.4e9
field_4     0.05    -250            -190                0              0             0         0.3          1.4e9
