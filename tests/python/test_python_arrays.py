import dask.array
import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile

import support
import ziggurat


class Counted:
    """The least that an array must offer."""

    def __init__(self, data, chunks=None):
        self.data, self.shape, self.dtype, self.chunks = data, data.shape, data.dtype, chunks
        self.read = []

    def __getitem__(self, box):
        self.read.append(self.data[box].size)
        return self.data[box]


def test_every_kind_of_array_gives_the_stores_picture(volume, store, view, tmp_path):
    wanted = support.render(store, level=0, **view)
    np.save(tmp_path / "a.npy", volume)
    backwards = np.ascontiguousarray(volume[:, ::-1, :, ::-1])
    for array in (
        volume,
        np.asfortranarray(volume),
        backwards[:, ::-1, :, ::-1],
        volume.astype(">u2"),
        np.load(tmp_path / "a.npy", mmap_mode="r"),
        dask.array.from_array(volume, ((1, 1), (5, 15), (70,), (30, 50, 10))),
        ziggurat.Image(volume.transpose(3, 1, 0, 2), "xzcy"),
        Counted(volume),
    ):
        assert np.array_equal(ziggurat.render(array, level=0, **view), wanted), type(array)


def test_a_list_is_a_pyramid(store, view):
    zarr = pytest.importorskip("zarr")
    levels = [zarr.open_array(store / name, mode="r") for name in "01"]
    for level in (0, 1, None):
        wanted = support.render(store, level=level, **view)
        assert np.array_equal(ziggurat.render(levels, level=level, **view), wanted)


def test_a_strided_pyramid_can_say_so(volume):
    levels = [volume[0], volume[0, :, ::4, ::4]]
    assert ziggurat.check(levels)["fault"]
    placed = ziggurat.Image(levels, scales=[(1, 1, 1), (1, 4, 4)], shifts=np.zeros((2, 3)))
    assert not ziggurat.check(placed)["fault"]


@pytest.mark.parametrize("dtype", ["?", "i1", "u4", "i8", "f2", "f4", ">f8"])
def test_values_come_back(dtype):
    data = (np.arange(35).reshape(5, 7) % 4 * 30).astype(dtype)
    assert np.array_equal(ziggurat.values(data, native=True)[0], data.astype("f4"))


def test_only_what_is_seen_is_read():
    huge = Counted(np.broadcast_to(np.uint8(9), (5000, 40000, 40000)), (1, 256, 256))
    scene = ziggurat.Scene(huge, size=(100, 100), pixel_size=1, window=(0, 9))
    assert huge.read == []
    assert scene.render().min() == 255
    assert sum(huge.read) <= 36 * 256 * 256


def test_an_arrays_exception_comes_through_and_nothing_wrong_is_kept(volume, view):
    array = Counted(volume)
    scene = ziggurat.Scene(array, **view)
    array.data = {}
    with pytest.raises((KeyError, TypeError)) as raised:
        scene.render()
    assert not isinstance(raised.value, ziggurat.Error)
    array.data = volume[:, :, :5]
    with pytest.raises(ValueError, match="gave shape"):
        scene.render()
    array.data = volume
    assert np.array_equal(scene.render(), ziggurat.render(volume, **view))


def test_axes_sizes_and_channels(volume):
    image = ziggurat.Image(
        volume, voxel_size=(2, 0.5, 0.25), origin={"x": 10}, unit="nm", channels=["a", "b"]
    )
    scene = ziggurat.Scene(image, channel="b", at={"z": 3}, native=True)
    assert scene.describe()["unit"] == "nm"
    picked = scene.pick((8, 6))
    assert picked["world"] == pytest.approx({"x": 12, "y": 3, "z": 6})
    assert picked["values"] == [volume[1, 3, 6, 8]]
    for wrong in ({"axes": "zyx"}, {"axes": "czxx"}, {"voxel_size": {"t": 1}}):
        with pytest.raises(ziggurat.UsageError):
            ziggurat.Scene(ziggurat.Image(volume, **wrong))


def test_a_photograph_comes_back_as_it_is():
    photo = np.random.default_rng(0).integers(0, 256, (30, 40, 3), "u1")
    assert np.array_equal(ziggurat.render(photo, native=True), photo)


def test_labels_from_arrays_lie_on_their_image(volume, store, view):
    mask = (volume[0] > 800).astype("u8") * 7
    view |= {"voxel_size": {"z": 3}, "level": 0}
    wanted = support.render(store, labels="peaks", **view)
    assert np.array_equal(ziggurat.render(store, labels=mask, **view), wanted)
    both = [mask, ziggurat.Image(np.full_like(mask, 2**64 - 1), name="all")]
    picked = ziggurat.pick(volume, (0, 0), labels=both, native=True)
    assert picked["labels"] == {"label_array": 0, "all": 2**64 - 1}


def test_marks_from_arrays_and_frames_equal_a_file(store, view, tmp_path):
    points = np.random.default_rng(0).uniform(0, 1, (200, 3)) * (20, 70, 90)
    frame = pd.DataFrame(points.round(2), columns=list("zyx"))
    frame["gene"] = pd.Categorical(["b", "a", "µ", "a"] * 50)
    frame.to_csv(tmp_path / "a.csv", index=False)
    view["mark_color_by"] = "gene"
    wanted = support.render(store, marks=tmp_path / "a.csv", **view)
    assert not np.array_equal(wanted, support.render(store, **view))
    for marks in (
        frame,
        frame.to_dict("list"),
        frame.to_records(index=False),
        ziggurat.Marks(points.round(2), gene=frame["gene"]),
    ):
        assert np.array_equal(ziggurat.render(store, marks=marks, **view), wanted)
    alone = support.render(tmp_path / "a.csv", size=(64, 48))
    assert np.array_equal(ziggurat.render(frame, size=(64, 48)), alone)


@pytest.mark.parametrize(
    ("archive", "name"),
    [
        ("imagej-hyperstacks", "xyzct-mitosis.tif"),
        ("imagej-hyperstacks", "xyzc_16bit__spots.tif"),
        ("cryoet-tomogram-points", "tomo.tif"),
        ("ome-tiff-bioformats", "4D-series.ome.tif"),
    ],
)
def test_real_tiff_volumes(corpus, archive, name):
    zarr = pytest.importorskip("zarr")
    with tifffile.TiffFile(next(corpus(archive).rglob(name))) as file:
        series = file.series[0]
        axes = series.axes.lower().replace("q", "z").replace("i", "z")
        whole = series.asarray()
        wanted = whole.max(axes.index("z"), keepdims=True)[0 if "t" in axes else ...]
        for array in (whole, zarr.open(series.aszarr(), mode="r")):
            found = ziggurat.values(ziggurat.Image(array, axes), mode="mip", native=True)
            assert np.array_equal(found.ravel(), wanted.ravel())


def test_a_real_nifti_volume_with_its_labels(corpus):
    folder = corpus("mri-colin27-brodmann")
    brain, areas = (nibabel.load(next(folder.rglob(f"{n}.nii.gz"))) for n in ("ch2bet", "brodmann"))
    scene = ziggurat.Scene(
        ziggurat.Image(brain.dataobj, "xyz"),
        labels=ziggurat.Image(areas.dataobj, "xyz", name="areas"),
        native=True,
        at={"z": 90},
    )
    assert np.array_equal(scene.values()[0], brain.dataobj[:, :, 90].T)
    assert scene.pick((40, 100))["labels"]["areas"] == areas.dataobj[40, 100, 90] != 0


def test_scaled_nifti_values(tmp_path):
    image = nibabel.Nifti1Image(np.linspace(-1, 1, 120).reshape(6, 5, 4), np.eye(4), dtype="i2")
    nibabel.save(image, tmp_path / "a.nii")
    stored = nibabel.load(tmp_path / "a.nii")
    found = ziggurat.values(ziggurat.Image(stored.dataobj, "xyz"), native=True, at={"z": 1})
    assert np.allclose(found[0], stored.get_fdata()[:, :, 1].T)
