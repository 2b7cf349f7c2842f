"""Other programs read what skymodel writes, and agree with it."""

import os
import warnings

import numpy as np
import pytest
from astropy.utils import iers
from uvh5 import assert_close, model_of, noise, random_uvw, read, write, write_model

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def load():
    import pyuvdata

    iers.conf.auto_download = False
    return lambda path: pyuvdata.UVData.from_file(path, file_type="uvh5", fix_autos=False)


def recompute_geometry(data):
    """From the times, the site, the antennas and the catalogue alone."""
    from pyuvdata.utils import phasing

    field = data.phase_center_catalog[0]
    where = {"time_array": data.time_array, "telescope_loc": data.telescope.location}
    ra, dec = phasing.calc_app_coords(
        lon_coord=field["cat_lon"], lat_coord=field["cat_lat"], lst_array=data.lst_array, **where
    )
    data.phase_center_app_ra, data.phase_center_app_dec = ra, dec
    # By default pyuvdata measures this angle half a degree south of the centre.
    data.phase_center_frame_pa = phasing.calc_frame_pos_angle(
        app_ra=ra, app_dec=dec, ref_frame="icrs", offset_pos=1e-4, **where
    )
    with pytest.warns(match="Recalculating uvw_array"):
        data.set_uvws_from_antenna_positions(update_vis=False)


@pytest.mark.parametrize(("array", "centre"), [("y27", "40,60"), ("dishes64", "290,-35")])
def test_pyuvdata_finds_the_same_geometry_in_a_simulation(skymodel, load, array, centre):
    where = ["--array", array, "--centre", centre, "--interval", 3600]
    skymodel("simulate", "-o", "vis.h5", "--channels", 2, *where)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*(uvw_array|lst_array).*")
        data = load("vis.h5")
    ours = data.copy()
    recompute_geometry(data)
    # 1 arcsecond, most of it polar motion, which the simulation leaves out.
    assert_close(ours.uvw_array, data.uvw_array, 5e-6 * abs(data.uvw_array).max())
    for name in ("app_ra", "app_dec", "frame_pa"):
        assert_close(*(getattr(it, f"phase_center_{name}") for it in (ours, data)), 1e-5)


def test_pyuvdata_finds_a_source_where_the_model_put_it(skymodel, load):
    with open("sky.cc", "w") as file:
        file.write("flux ra dec\n1 40.02 60.01\n")
    where = ["--centre", "40,60", "--interval", 3600, "--frequency", "300MHz"]
    skymodel("simulate", "-o", "vis.h5", "--model", "sky.cc", "--channels", 2, *where)
    data = load("vis.h5")
    recompute_geometry(data)
    data.phase(ra=np.radians(40.02), dec=np.radians(60.01), cat_name="source")
    assert_close(data.data_array, 1, 0.01)


@pytest.mark.parametrize(
    "name",
    [
        "pairs/3c111_c/vis.uvh5",
        "uvh5/ata_v1.2_sidereal_3c286.uvh5",
        "uvh5/carma_multi_phase_centre.uvh5",
        "uvh5/hera_v1.2_oldproj_gcrs.uvh5",
        "uvh5/sma_flex_pol.uvh5",
        "uvh5/sma_flex_spw_gzip.uvh5",
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_pyuvdata_sees_only_the_data_and_history_change(skymodel, real, load, name):
    model = write_model(sources=[(1, k * 1e-6, 0) for k in range(100)])
    skymodel("subtract", real / name, model, "-o", "out.uvh5", "--field", "all")
    before, after = load(real / name), load("out.uvh5")
    assert after != before
    after.write_uvh5("rewritten.uvh5", fix_autos=False)
    assert "--again" in skymodel.refusal("subtract", "rewritten.uvh5", model, "--field", "all")
    after.data_array, after.history = before.data_array, before.history
    assert after == before


def test_a_filter_from_a_plugin_is_read_and_kept(skymodel):
    import hdf5plugin as plugin

    write(storage=dict(plugin.Bitshuffle()))
    plugins = os.environ | {"HDF5_PLUGIN_PATH": plugin.PLUGIN_PATH}
    skymodel("subtract", "vis.h5", write_model(), env=plugins)
    assert_close(read("vis.residual.h5"), noise((40, 6, 2)) - model_of(random_uvw(40)))
