"""Training shares the interpreter: other threads run, and it can be stopped."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from spinney import Regressor


def test_another_thread_runs_meanwhile_and_its_ctrl_c_stops_training(arrays, tmp_path):
    checkpoint = tmp_path / "checkpoint"

    # The file shows that training has begun, and this thread sees it only if the lock is free.
    def interrupt():
        deadline = time.monotonic() + 60
        while not checkpoint.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may have ignored it
    other = threading.Thread(target=interrupt)
    other.start()
    estimator = Regressor(rounds=10**6, learning_rate=1e-6, checkpoint=checkpoint)
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(*arrays)
    other.join()
    signal.signal(signal.SIGINT, before)
    assert not hasattr(estimator, "model_")


def test_a_cancelled_fit_keeps_its_rounds(arrays):
    shares = []
    fitted = Regressor(rounds=10).fit(
        *arrays, keep_going=lambda done: shares.append(done) or done < 0.3
    )
    assert shares == [0.1, 0.2, 0.3]
    assert fitted.model_.rounds == 3


def test_a_fit_that_raised_resumes_from_its_checkpoint(arrays, tmp_path):
    def fail_halfway(done):
        if done == 0.5:
            raise KeyError("halfway")

    estimator = Regressor(rounds=8, checkpoint=tmp_path / "checkpoint")
    with pytest.raises(KeyError, match="halfway"):
        estimator.fit(*arrays, keep_going=fail_halfway)
    shares = []
    estimator.fit(*arrays, keep_going=shares.append)
    assert shares == [5 / 8, 6 / 8, 7 / 8, 1]
    assert estimator.model_.to_bytes() == Regressor(rounds=8).fit(*arrays).model_.to_bytes()


def test_threads_train_and_predict_side_by_side(frame, features):
    def predictions(threads):
        return Regressor(rounds=10, threads=threads).fit(features, frame.amount).predict(features)

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(predictions, [1, 2, 3])
    for other in others:
        np.testing.assert_array_equal(other, first)
