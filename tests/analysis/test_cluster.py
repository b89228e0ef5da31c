import socket

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import fdagui
from fdagui.plugin.task import Monitor


def test_a_cluster_gives_the_threaded_result_even_when_a_worker_is_killed(bumps):
    data, options = bumps(curves=200), {"recipe": "plsda", "permutations": 30}
    threaded = fdagui.evaluate(data, "class", **options)
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "n_workers": 2,
        "threads_per_worker": 1,
    }
    with LocalCluster(**local) as cluster, Client(cluster, set_as_default=False) as client:
        alive = list(client.run(lambda: psutil.Process().pid).values())

        def kill_one(progress):
            if progress.fraction > 0.05 and len(alive) == 2:
                psutil.Process(alive.pop()).kill()

        address = cluster.scheduler_address
        remote = fdagui.evaluate(
            data, "class", scheduler=address, monitor=Monitor(kill_one), **options
        )
    assert len(alive) == 1
    assert np.array_equal(remote.held_out.outputs, threaded.held_out.outputs)
    assert np.array_equal(remote.shuffled_losses, threaded.shuffled_losses)


def test_an_unreachable_scheduler_gets_a_clear_message(bumps):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(fdagui.InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            fdagui.evaluate(bumps(), "class", "lda", scheduler=address)
