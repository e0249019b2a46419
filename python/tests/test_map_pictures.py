"""What counts as a wall in a picture or a drawing."""

import resource
from pathlib import Path

import numpy as np
import pytest
import tomllib
from conftest import cli, write
from dungbeetle._inputs import resolve
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation, binary_erosion

SIZE = (160, 120)


def world(file, **keys):
    experiment = {
        "world": {"map": {"file": file, **keys}, "inside": "anywhere"},
        "robot": {"model": "khepera"},
        "instances": [{"count": 1}],
        "episode": {"steps": 1, "fitness": "0"},
    }
    return tomllib.loads(resolve(experiment, None))["world"]


def is_floor(stored, x, y):
    """By the even-odd rule, for arrays of coordinates."""
    odd = np.zeros(np.broadcast(x, y).shape, dtype=bool)
    for ring in stored["floor"]:
        for (x0, y0), (x1, y1) in zip(ring, ring[1:] + ring[:1], strict=True):
            if y0 != y1:
                odd ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return odd


def floor_pixels(file, **keys):
    rows, columns = np.mgrid[: SIZE[1], : SIZE[0]]
    return is_floor(world(file, mm_per_unit=10, **keys), 10 * columns + 5, 10 * (SIZE[1] - rows) - 5)


def plan(ink="black", paper="white", room=None, mode="RGB"):
    picture = Image.new(mode, SIZE, paper)
    ImageDraw.Draw(picture).rectangle([13, 11, 141, 101], outline=ink, fill=room, width=3)
    ImageDraw.Draw(picture).rectangle([50, 11, 52, 70], fill=ink)
    return picture


FLOOR = np.array(plan().convert("1"))


@pytest.mark.parametrize(
    ("ink", "paper", "room"),
    [
        ("deepskyblue", "white", None),
        ("yellow", "white", None),
        ("silver", "white", None),
        ("gold", "antiquewhite", None),
        ("black", "darkgrey", None),
        ("black", "lime", None),
        ("black", "white", "wheat"),
        ("orange", (0, 0, 0, 0), None),
        ((0, 0, 0, 90), (0, 0, 0, 0), None),
    ],
)
def test_walls_are_what_stands_out_from_the_paper(ink, paper, room):
    plan(ink, paper, room, "RGBA").save("plan.png")
    assert (floor_pixels("plan.png") == FLOOR).all()


@pytest.mark.parametrize("name", ["plan.bmp", "plan.gif", "plan.JPG", "plan.jpeg"])
def test_other_formats_give_the_same_walls(name):
    plan().save(name)
    assert (floor_pixels(name) == FLOOR).all()


@pytest.mark.parametrize("quality", [20, 30])
def test_jpeg_ripples_leave_no_specks_on_the_floor(quality):
    picture = plan()
    ImageDraw.Draw(picture).line([53, 70, 120, 40], fill="black", width=3)
    picture.save("plan.jpg", quality=quality)
    is_wall = np.array(picture.convert("L")) == 0
    is_clear = ~binary_dilation(is_wall, np.ones((5, 5)))
    assert np.array(Image.open("plan.jpg"))[is_clear].min() < 210
    floor = floor_pixels("plan.jpg")
    assert floor[is_clear].all() and not floor[binary_erosion(is_wall)].any()


def test_a_jpeg_that_is_cut_short_is_refused():
    plan().save("plan.jpg", exif=b"Exif\0\0 the end of a thumbnail: \xff\xd9")
    assert (floor_pixels("plan.jpg") == FLOOR).all()
    Path("plan.jpg").write_bytes(Path("plan.jpg").read_bytes()[:-300])
    with pytest.raises(ValueError, match="cut short"):
        floor_pixels("plan.jpg")


def test_the_lines_of_graph_paper_and_the_dust_on_a_scan_are_floor():
    paper = 255 - np.random.default_rng(0).integers(0, 20, FLOOR.shape)
    dusty, ruled = paper.copy(), paper.copy()
    dusty[5::30, 6::30] = ruled[::10] = ruled[:, ::10] = 190
    for light in (dusty, ruled):
        Image.fromarray(np.where(FLOOR, light, 0).astype(np.uint8)).save("scan.png")
        assert (floor_pixels("scan.png") == FLOOR).all()


def test_a_shadow_on_grainy_paper_is_floor():
    light = np.linspace(240, 150, SIZE[0]) + np.random.default_rng(0).normal(0, 3, FLOOR.shape)
    Image.fromarray(np.where(FLOOR, light, 40).astype(np.uint8)).save("photo.png")
    assert (floor_pixels("photo.png") == FLOOR).all()


@pytest.mark.parametrize(("name", "grey"), [("slam.pgm", 205), ("slam.png", 128), ("slam.jpg", 205)])
def test_unexplored_grey_is_solid_unless_the_threshold_says_otherwise(name, grey):
    picture = plan(0, grey, 254, "L")
    ImageDraw.Draw(picture).rectangle([100, 60, 150, 110], fill=grey)
    picture.save(name, quality=95)
    assert (floor_pixels(name) == (np.array(picture) == 254)).mean() > 0.999
    assert (floor_pixels(name, threshold=100) == (np.array(picture) > 0)).mean() > 0.999


@pytest.mark.parametrize(("width", "end"), [(5, 700), (4, 340), (4, 1200), (3, 500)])
def test_a_smoothed_hairline_is_a_closed_wall(width, end):
    large = Image.new("L", (8 * SIZE[0], 8 * SIZE[1]), 255)
    ImageDraw.Draw(large).line([300, -10, end, 970], fill=0, width=width)
    large.resize(SIZE, Image.Resampling.BOX).save("line.png")
    assert len(world("line.png", mm_per_unit=10)["floor"]) == 2


@pytest.mark.parametrize("name", ["turned.png", "turned.jpg"])
def test_a_picture_stands_as_its_exif_orientation_says(name):
    exif = Image.Exif()
    exif[0x0112] = 8
    plan().transpose(Image.Transpose.ROTATE_270).save(name, exif=exif)
    assert (floor_pixels(name) == FLOOR).all()


@pytest.mark.parametrize("paper", ["black", "navy"])
def test_an_inverted_picture_is_named_and_opens_with_negate(paper):
    plan("white", paper).save("plan.png")
    with pytest.raises(ValueError, match=r"inverted.*negate = true"):
        floor_pixels("plan.png")
    assert (floor_pixels("plan.png", negate=True) == FLOOR).all()
    assert is_floor(world("plan.png", mm_per_unit=30), 14.5 * 30, 60 * 30)


def test_a_map_of_120_million_pixels_opens_within_half_a_gigabyte():
    picture = Image.new("L", (12_000, 10_000), 205)
    ImageDraw.Draw(picture).rectangle([5000, 5000, 5399, 5299], fill=254)
    ImageDraw.Draw(picture).point([(5, 5), (11_990, 9990)], fill=254)
    picture.save("campus.png", compress_level=1)
    write("campus.yaml", "image: campus.png\nresolution: 0.04\norigin: [0, 0, 0]\nfree_thresh: 0.196\n")
    cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))}
    settings = ["--set", "world.map={file='campus.yaml'}", "--set", "world.blocks=[]", "--threads", 2]
    assert "480000 x 400000 mm, 16 wall segments" in cli("check", "obstacle-avoidance", *settings, **cap).stdout


def drawing(size, shapes):
    return write("plan.svg", f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{shapes}</svg>')


@pytest.mark.parametrize(
    ("size", "keys"),
    [
        ('width="1200mm" height="900mm" viewBox="0 0 120 90"', {}),
        ('width="120cm" height="90cm" viewBox="0,0,120,90"', {}),
        ('width="120mm" height="90mm" viewBox="0 0 120 90"', {"mm_per_unit": 10}),
        ('width="120" height="90"', {"mm_per_unit": 10}),
        ('viewBox="0 0 120 90"', {"mm_per_unit": 10}),
    ],
)
def test_a_drawing_is_upright_and_to_scale(size, keys):
    shapes = '<g transform="translate(10 5)"><rect width="30" height="20" fill="teal"/></g><text y="60">Hall</text>'
    stored = world(drawing(size, shapes), **keys)
    corners = [sorted(ring) for ring in stored["floor"]]
    assert stored["size"] == [1200, 900] and len(corners) == 2
    assert [[100, 650], [100, 850], [400, 650], [400, 850]] in corners


def test_a_drawing_in_pixels_has_96_to_the_inch():
    assert world(drawing('width="1920" height="960"', '<circle r="9"/>'))["size"] == [508, 254]


@pytest.mark.parametrize(("door", "rooms"), [("", 2), ('<circle cx="10000" cy="5000" r="400" fill="white"/>', 1)])
def test_a_hairline_in_a_large_drawing_is_a_wall_unless_it_is_painted_over(door, rooms):
    wall = '<path d="M9000 0Q11000 5000 9000 10000" fill="none" stroke="red" stroke-width="0.1"/>'
    stored = world(drawing('width="2000cm" height="1000cm" viewBox="0 0 20000 10000"', wall + door))
    assert len(stored["floor"]) == rooms and max(map(len, stored["floor"])) > 8


def test_a_wall_drawn_as_a_thin_filled_shape_is_closed():
    wall = '<rect x="9000" width="0.2" height="10000"/>'
    assert len(world(drawing('width="20000mm" height="10000mm" viewBox="0 0 20000 10000"', wall))["floor"]) == 2
