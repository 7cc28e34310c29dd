import os
import signal

import dask.array
import distributed
import nbclient
import nbformat
import numpy as np
import pytest

import support
import ziggurat


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=3,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def fatal_at(time, marker):
    """Kills the first worker that reads a time point."""
    test_process = os.getpid()

    def read(block, block_id=None):
        if block_id[0] == time and os.getpid() != test_process:
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return block
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    return read


def test_a_cluster_gives_the_one_machine_results(client, volume, store, view, tmp_path):
    """One test, so that the cluster starts once however the tests are shared out."""
    series = dask.array.from_array(
        np.stack([np.roll(volume, 3 * t, 3) for t in range(12)]), (1, 2, 20, 70, 90)
    )
    motion = {"play": "t", "orbit": 90, "timestamp": True, **view}
    for name in ("%02d.png", "a.mp4"):
        alone, spread, marker = (tmp_path / f"{role}{name[-3:]}" for role in ("one", "all", "died"))
        ziggurat.movie(series, alone / name, **motion)
        deadly = series.map_blocks(fatal_at(7, marker), meta=series._meta)
        seen = []
        ziggurat.movie(deadly, spread / name, client=client, progress=seen.append, **motion)
        assert marker.exists() and seen[-1].done == seen[-1].total > 1
        one, many = ({f.name: f.read_bytes() for f in d.glob("[!.]*")} for d in (alone, spread))
        assert one and one == many

    sources = [store, volume[0], ziggurat.Scene(store, labels="peaks"), "demo:meadow"]
    pictures = ziggurat.render_many(sources, client=client, size=(32, 24))
    assert np.array_equal(pictures, [ziggurat.render(each, size=(32, 24)) for each in sources])
    files = [tmp_path / f"{i}.png" for i in range(len(sources))]
    ziggurat.render_many(sources, files, client=client, size=(32, 24))
    assert np.array_equal(pictures, list(map(support.read_picture, files)))
    with pytest.raises(ziggurat.NotFoundError, match="gone.zarr"):
        ziggurat.render_many([store, tmp_path / "gone.zarr"], client=client)


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(support.ROOT / "examples" / "tour.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    shown = [
        kind
        for cell in notebook.cells
        for out in cell.get("outputs", ())
        for kind in out.get("data", ())
    ]
    assert (shown.count("image/png"), shown.count("text/html")) == (5, 1)
