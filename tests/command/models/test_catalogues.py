"""Other programs' formats, in files made here, against sums that NumPy makes from their meaning."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from astropy import units
from astropy.coordinates import SkyCoord
from astropy.table import Table
from catalogues import (
    CENTRE,
    HERE,
    hyperdrive_of,
    hyperdrive_spectrum,
    planes_of,
    predicted,
    rows_of,
    saved,
    sky_of,
    tigger_text_of,
)
from sky import REFERENCE_FREQUENCY
from uvh5 import FREQUENCIES, C, assert_close, centre, write

X = FREQUENCIES / REFERENCE_FREQUENCY
NAMED = "--columns=ra=RA[deg],dec=DE[deg],flux=S[Jy]"


def ao_of(sky):
    text = "skymodel fileformat 1.1\n"
    for ra, dec, i, q, u, v, index, a, b, pa in rows_of(sky):
        place = SkyCoord(ra, dec, unit="deg").to_string("hmsdms", precision=10)
        text += f"""source {{ name "a b" component {{ type {"gaussian" if a else "point"}
            position {place} shape {a} {b} {pa}
            sed {{ frequency 1200 MHz fluxdensity Jy {i} {q} {u} {v}
                spectral-index {{{index}, 0}} }}
            }} }}\n"""
    return text


def tigger_html_of(sky):
    def tag(kind, values, name=""):
        inner = "".join(f'<A mdltype=float mdlval="{it}"><A>x:0</A> </A>' for it in values)
        return f"<TD mdltype={kind} {name and f'mdlattr={name}'}>{inner}</TD>"

    rows = [
        "<TR mdltype=Source ><TD mdltype=str mdlval=\"'s'\"></TD>"
        + tag("Position", [sky.ra[k], repr(sky.dec[k])])
        + tag("Polarization", sky.stokes[k])
        + tag("Gaussian", sky.ellipse[:, k], "shape")
        + tag("SpectralIndex", [sky.index[k], 1.2e9], "spectrum")
        + "</TR>\n"
        for k in range(len(sky.ra))
    ]
    return f"<HTML><BODY mdltype=SkyModel><TABLE>{''.join(rows)}</TABLE></BODY></HTML>"


def oskar_of(sky):
    rows = [", ".join(map(str, [*row[:6], 1.2e9, row[6], 0, *row[7:]])) for row in rows_of(sky)]
    return "\n".join(["# RA, Dec, I, Q, U, V, freq0, spix, RM, maj, min, pa", *rows, ""])


def oskar_named_of(sky):
    names = "RaD DecD StokesI Q U V SpectralIndex Major Minor PositionAngle RefFreq='1.2e9'"
    return "\n".join([f"# format = {names}", *(" ".join(map(str, it)) for it in rows_of(sky)), ""])


@pytest.mark.parametrize(
    ("name", "text_of", "absolute"),
    [
        ("hyperdrive", lambda sky: yaml.safe_dump(hyperdrive_of(sky)), False),
        ("hyperdrive", lambda sky: json.dumps(hyperdrive_of(sky), separators=",:"), False),
        ("ao", ao_of, False),
        ("tigger", tigger_text_of, False),
        ("tigger", tigger_html_of, False),
        ("oskar", oskar_of, True),
        ("oskar", oskar_named_of, True),
    ],
)
def test_text_formats_are_told_by_content(skymodel, name, text_of, absolute):
    sky = sky_of(shapes=[absolute])
    text = text_of(sky)
    assert_close(predicted(skymodel, saved("model", text)), planes_of(sky), 1e-4)
    facts = skymodel("info", "model")
    assert (facts["format"], facts["warnings"]) == (name, [])
    Path("windows").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig")))
    assert (
        skymodel("info", "windows", "--model-format", name)["fingerprint"] == facts["fingerprint"]
    )
    assert skymodel.refusal("info", saved("cut", text[: len(text) - 50]))


def ao_spectrum(text):
    place = "position 3h49m10.98708313976s 28d38m52.4031235482s"
    return f"skymodel fileformat 1.1\nsource {{ component {{ {place} {text} }} }}"


TURN = np.exp(6j * ((C / FREQUENCIES) ** 2 - (C / 1.2e9) ** 2))
SED = "frequency 1.2 GHz fluxdensity Jy 2 0 0 0"
LINES = [np.exp(-(((FREQUENCIES - it) / 5e7) ** 2) / 2) for it in (1.15e9, 1.4e9)]


@pytest.mark.parametrize(
    ("text", "i", "linear"),
    [
        (
            ao_spectrum(f"sed {{ {SED} spectral-index {{ -1 3 }} }}"),
            2 * X ** (3 * np.log10(X) - 1),
            0,
        ),
        (ao_spectrum(f"sed {{ {SED} polynomial {{ -1 3 }} }}"), 3 - X + 3 * (X - 1) ** 2, 0),
        (
            ao_spectrum(
                f"measurement {{ {SED} }} "
                "measurement { frequency 600 MHz fluxdensity Jy 8 0 0 0 }"
            ),
            2 / X**2,
            0,
        ),
        (hyperdrive_spectrum("{list: [{freq: 1.2e9, i: 2, q: 1}]}"), 2 * X**-0.8, X**-0.8),
        (
            hyperdrive_spectrum("{curved_power_law: {si: -1, q: 3, fd: {freq: 1.2e9, i: 2}}}"),
            2 * X ** (3 * np.log(X) - 1),
            0,
        ),
        (
            f"#format: ra_d dec_d i q rm spi spi2 freq0\n{HERE} 2 1 3 0 3 1.2e9\n",
            2 * X ** (3 * np.log(X)),
            TURN * X ** (3 * np.log(X)),
        ),
        (f"# RA, Dec, I, Q, U, V, freq0\n{HERE} 2 1 0 0 1.2e9 0 3\n", 2, TURN),
        (
            "Format = RaD, DecD, I, RefFreq, SpectralIndex, SpectralCurvature\n"
            f"{HERE}, 2, 1.2e9, -1, 3\n",
            2 * X ** (3 * np.log(X) - 1),
            0,
        ),
        (
            f"# format = RaD DecD I RefFreq SpectralCurvature\n{HERE} 2 1.2e9 3\n",
            2 * X ** (3 * np.log(X)),
            0,
        ),
        (f"# format = RaD DecD I PolarisedFraction PolarizationAngle\n{HERE} 2 0.5 45\n", 2, 1j),
        (f"# format = RaD DecD I RefFreq\n{HERE} [2, 3] [1e9, 1.5e9]\n", np.repeat([2, 3], 3), 0),
        (
            f"# format = RaD DecD I RefFreq LineWidth\n{HERE} [2, 3] [1.15e9, 1.4e9] 5e7\n",
            2 * LINES[0] + 3 * LINES[1],
            0,
        ),
    ],
    ids=range(12),
)
def test_each_format_has_its_own_spectra(skymodel, text, i, linear):
    want = np.stack(np.broadcast_arrays(i, np.real(linear), np.imag(linear), 0 * X), -1)
    assert_close(predicted(skymodel, saved("model", text)), want, 1e-4)


def table_of(sky):
    names = ["RAJ2000", "DEJ2000", "S", "SQ", "SU", "SV", "slope", "A", "B", "angle"]
    unit_list = ["deg", "deg", "mJy", "Jy", "Jy", "Jy", None, "arcsec", "arcsec", "deg"]
    table = Table(np.array(rows_of(sky)), names=names, units=unit_list)
    table["S"] *= 1000
    table["id"] = [f"source {k}" for k in range(len(table))]
    return table


COLUMNS = "ra=RAJ2000,dec=DEJ2000,flux=S,q=SQ,u=SU,v=SV,"
COLUMNS += "spectral_index=slope,major=A,minor=B,posangle=angle,name=id"


@pytest.mark.parametrize(
    "how",
    [
        {"format": "fits"},
        {"format": "ascii.ecsv"},
        {"format": "votable"},
        {"format": "votable", "tabledata_format": "binary"},
        {"format": "votable", "tabledata_format": "binary2"},
    ],
    ids=lambda it: "-".join(it.values()),
)
def test_any_table_through_columns(skymodel, how):
    sky = sky_of()
    table = Table(table_of(sky), masked=True)
    table["slope"].mask[1] = True
    table.write("model", **how)
    assert "--columns" in skymodel.refusal("info", "model")
    words = ["model", "--columns", COLUMNS]
    assert "--ref-freq" in skymodel.refusal("info", *words)
    words += ["--ref-freq", "1.2GHz"]
    assert "--default-index" in skymodel.refusal("info", *words)
    assert skymodel("info", *words, "--drop-invalid")["components"] == 4
    assert skymodel("info", *words, "--drop-invalid", "--name", "source 3")["components"] == 1
    assert_close(
        predicted(skymodel, *words, f"--default-index={sky.index[1]}"), planes_of(sky), 1e-4
    )


def test_a_csv_is_asked_for_its_units(skymodel):
    name = saved(
        "model",
        "Survey of 2020\nRAJ2000;DEJ2000;S\n03:49:10.98708313976;+28:38:52.4031235482;1500,5\n",
    )
    columns = "--columns=ra=RAJ2000,dec=DEJ2000,flux=S"
    assert "flux=S[Jy]" in skymodel.refusal("info", name, columns)
    assert 'no column "T"' in skymodel.refusal("info", name, columns[:-1] + "T")
    assert "skymodel knows" in skymodel.refusal("info", name, "--columns=alpha=S", status=2)
    assert_close(predicted(skymodel, name, columns + "[mJy]"), [1.5005, 0, 0, 0], 1e-4)


def test_options_fill_in_a_text_table_and_warn_where_unused(skymodel):
    name = saved("model", f"ra dec flux\n{HERE} 2\n")
    got = predicted(skymodel, name, "--default-index=-1", "--ref-freq=1.2e9")
    assert_close(got[..., 0], 2 / X, 1e-4)
    assert skymodel("info", name, "--map-unit", "K")["warning_codes"] == ["no-effect"]


def test_aegeans_sizes_are_deconvolved(skymodel):
    sky = sky_of(polarised=False, shapes=[True])
    sky.index[:] = 0

    def covariance(a, b, angle):
        axes = np.array([[np.sin(angle), np.cos(angle)], [np.cos(angle), -np.sin(angle)]])
        return axes.T @ np.diag([a * a, b * b]) @ axes

    lines = ["ra,dec,peak_flux,int_flux,local_rms,a,b,pa,psf_a,psf_b,psf_pa"]
    for ra, dec, i, *_, a, b, pa in rows_of(sky):
        # A point may well be fitted a little narrower than the beam.
        seen = covariance(a, b, np.radians(pa)) + covariance(40, 25, np.radians(70)) * (
            1 if a else 0.9
        )
        squares, axes = np.linalg.eigh(seen)
        minor, major = np.sqrt(squares)
        lines.append(
            f"{ra},{dec},9,{i},1,{major},{minor},{np.degrees(np.arctan2(*axes[:, 1]))},40,25,70"
        )
    name = saved("model", "\n".join(lines))
    assert_close(predicted(skymodel, name), planes_of(sky), 1e-4)
    assert skymodel("info", name)["points"] == 3


@pytest.mark.parametrize(
    ("frame", "names"), [("galactic", "GLON GLAT"), ("fk4", "RAB1950 DEB1950")]
)
def test_other_frames_are_converted_and_turned(skymodel, frame, names):
    sky = sky_of()
    here = SkyCoord(sky.ra, sky.dec, unit="rad", frame="fk5")
    there = here.transform_to(frame)
    north = there.position_angle(
        here.directional_offset_by(0, 1 * units.arcsec).transform_to(frame)
    )
    table = table_of(sky)
    table["RAJ2000"], table["DEJ2000"] = there.spherical.lon, there.spherical.lat
    table.rename_columns(["RAJ2000", "DEJ2000"], names.split())
    table["angle"] += north.deg
    linear = (table["SQ"] + 1j * table["SU"]).value * np.exp(2j * north.rad)
    table["SQ"][:], table["SU"][:] = linear.real, linear.imag
    table.write("model.fits")
    columns = COLUMNS.replace("RAJ2000", names.split()[0]).replace("DEJ2000", names.split()[1])
    words = ["model.fits", "--columns", columns, "--ref-freq", 1.2e9]
    # The definitions of either frame differ by some tens of milliarcseconds.
    assert_close(predicted(skymodel, *words), planes_of(sky), 0.03)
    (note,) = skymodel("predict", "vis.h5", *words, "--explain")["conversions"]
    assert note.endswith("from Galactic to J2000" if frame == "galactic" else "from B1950 to J2000")


def test_a_j2000_model_on_b1950_data(skymodel):
    old = SkyCoord(*CENTRE, unit="rad", frame="fk5").fk4
    header = centre(0, "target", old.ra.rad, old.dec.rad, frame="fk4", epoch=1950.0)
    got = predicted(skymodel, saved("model", f"ra dec flux\n{HERE} 2\n"), **header)
    assert_close(got[..., 0], 2, 0.01)


def test_pyradiosky_text_with_a_flux_at_each_frequency(skymodel):
    names = " ".join(f"Flux_{it / 1e9:g}_GHz [Jy]" for it in FREQUENCIES)
    name = saved("model", f"SOURCE_ID RA_ICRS [deg] Dec_ICRS [deg] {names}\na {HERE} 1 2 3 4 5 6\n")
    assert_close(predicted(skymodel, name)[..., 0], np.arange(1, 7), 1e-4)
    write(freq_array=[1e9, 1.1e9, 1.25e9, 1.3e9, 1.4e9, 1.5e9])
    assert "none at the channel" in skymodel.refusal("predict", "vis.h5", name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a:\n- comp_type: " + "[" * 9999, "nested more than 32"),
        (
            "a:\n- comp_type: &a0 [1]\n"
            + "".join(f"  k{k}: &a{k + 1} [{f'*a{k},' * 9} 1]\n" for k in range(20)),
            "aliases expand",
        ),
        (
            hyperdrive_spectrum("{list: [{freq: 1e9, i: !!python/object/apply:os.getpid []}]}"),
            "number",
        ),
        (hyperdrive_spectrum("{list: [{freq: 1e9, i: 1, Q: 1}]}"), 'key "Q" is unknown'),
        (
            hyperdrive_spectrum("{list: [{freq: 1e9, i: 1}, {freq: 1e9, i: 2}]}"),
            "higher than the last",
        ),
        ("<HTML><BODY mdltype=SkyModel>" + "<A>" * 99, "nested more than 64"),
        (tigger_html_of(sky_of()).replace("1200000000.0", "1e9+2e8"), '"1e9+2e8"'),
        ("<VOTABLE>" + "<RESOURCE>" * 99999, "not valid XML"),
        (
            "# format = RaD DecD I RefFreq\n1 2 [1, 2, 3] [1e9, 2e9]\n",
            "3 values, for 2 frequencies",
        ),
    ],
    ids=range(9),
)
def test_refusals(skymodel, text, cause):
    assert cause in skymodel.refusal("info", saved("model", text))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# ra dec int_flux peak_flux local_rms\nra dec flux\n10 20 3\n", "table"),
        ("! comp_type: delta\n3 10 20\n", "difmap"),
        (
            "# format = Ra, Dec, I\nformat = Name, Type, Ra, Dec, I\na, POINT, 1rad, 0rad, 3\n",
            "list",
        ),
    ],
)
def test_a_comment_from_another_format_changes_nothing(skymodel, text, name):
    facts = skymodel("info", saved("model", text))
    assert (facts["format"], facts["flux"]) == (name, 3)


def test_a_spreadsheets_total_gets_a_warning(skymodel):
    name = saved("model", "id,ra,dec,S\na,10,20,1\nb,11,21,2\nTotal,21,41,3\n")
    assert skymodel("info", name, "--columns=flux=S[Jy]")["warning_codes"] == ["odd-row"]


def converted(skymodel, *words):
    skymodel("convert", *words, "-o", "out.fits", "--force")
    return Table.read("out.fits")


def test_options_for_a_map_do_not_change_a_catalogue(skymodel):
    name = saved("x.csv", "Name,RAJ2000,DEJ2000,S_200,alpha,beta\na,10,20,3,-0.7,0\n")
    for_a_map = ["--map-frame=galactic", "--ref-freq=408MHz", "--map-unit=K"]
    (row,) = converted(skymodel, name, *for_a_map)
    assert [row[it] for it in ("ra", "dec", "flux", "ref_freq")] == pytest.approx([10, 20, 3, 2e8])
    (row,) = converted(skymodel, saved("y.csv", "RA,DE,S\n10,20,3\n"), *for_a_map, NAMED)
    assert [row["ra"], row["dec"]] == pytest.approx([10, 20])


def test_another_flux_column_needs_its_own_frequency(skymodel):
    name = saved("x.csv", "RAJ2000,DEJ2000,S_200,S_076,alpha\n10,20,3,6,-0.7\n")
    words = [name, "--columns=flux=S_076[Jy]"]
    assert "--ref-freq" in skymodel.refusal("info", *words)
    (row,) = converted(skymodel, *words, "--ref-freq=76MHz")
    assert [row["flux"], row["ref_freq"]] == pytest.approx([6, 76e6])


def test_only_pyradioskys_columns_are_taken_as_its(skymodel):
    name = saved("x.csv", "source_id,ra_deg,dec_deg,flux_mJy,alpha\na,10,20,500,-0.7\n")
    (row,) = converted(skymodel, name, "--columns=spectral_index=alpha", "--ref-freq=1GHz")
    assert row["flux"] == pytest.approx(0.5)


def test_a_quality_or_a_magnitude_is_no_stokes_parameter(skymodel):
    name = saved("x.csv", "RA,DE,S,Q,u\n10,20,3,4,21.5\n")
    assert not predicted(skymodel, name, NAMED)[..., 1:].any()


@pytest.mark.parametrize(
    ("column", "cards", "frame"),
    [
        ("RA", {"EPOCH": 1950.0}, "fk4"),
        ("X", {"COORDSYS": "GALACTIC"}, "galactic"),
        ("LII", {}, "galactic"),
    ],
)
def test_a_table_may_state_its_frame_in_older_ways(skymodel, column, cards, frame):
    Table({column: [10.0], "DE": [20.0], "S": [3.0]}, meta=cards).write("x.fits")
    (row,) = converted(skymodel, "x.fits", NAMED.replace("RA", column))
    want = SkyCoord(10, 20, unit="deg", frame=frame).fk5
    assert [row["ra"], row["dec"]] == pytest.approx([want.ra.deg, want.dec.deg], abs=1e-4)


def test_a_cone_about_the_centre_takes_a_model_in_another_frame(skymodel):
    name = saved("x.csv", "RAB1950,DE,S\n10,20,3\n10,20.1,4\n")
    near = SkyCoord(10, 20, unit="deg", frame="fk4").fk5
    words = [f"--centre={near.ra.deg},{near.dec.deg}", "--cone=centre,1arcmin"]
    assert skymodel("info", name, NAMED.replace("RA", "RAB1950"), *words)["flux"] == 3


def test_a_list_with_oskars_ending_gets_a_warning(skymodel):
    saved("model.osm", "format = Name, Type, Ra, Dec, I\na, POINT, 1rad, 0.5rad, 3\n")
    assert skymodel("info", "model.osm")["warning_codes"] == ["assumed-format"]


@pytest.mark.parametrize(
    ("text", "unit", "ra"), [("12:30:00", "hms", 187.5), ("12 30 00", "dms", 12.5)]
)
def test_a_sexagesimal_ra_in_a_column_of_degrees_is_asked_about(skymodel, text, unit, ra):
    saved("model.csv", f"RA,DE,S\n{text},-05:15:00,2\n")
    assert f"[{unit}]" in skymodel.refusal("info", "model.csv", NAMED)
    skymodel("convert", "model.csv", NAMED.replace("RA[deg]", f"RA[{unit}]"), "-o", "out.fits")
    assert list(Table.read("out.fits")["ra", "dec"][0]) == pytest.approx([ra, -5.25])
