import threading
from concurrent.futures import ThreadPoolExecutor

from labelkin import ClusterError
from labelkin.service.gathering import Gatherer
from tests.support.service_fixtures import wait_until


def behind_a_busy_model(numbers, work):
    """The batches that `work` was given, and each number's future."""
    gatherer, batches, may_finish = Gatherer(), [], threading.Event()

    def held(batch):
        batches.append(sorted(batch))
        may_finish.wait(60)
        return work(batch)

    with ThreadPoolExecutor(len(numbers) + 1) as pool:
        pool.submit(gatherer.answer, 1, "kind", held)
        wait_until(lambda: batches)
        assert gatherer.answer(5, "another kind", lambda batch: batch) == 5
        futures = [pool.submit(gatherer.answer, number, "kind", held) for number in numbers]
        wait_until(lambda: len(gatherer._waiting.get("kind", ())) == len(numbers))
        may_finish.set()
    return batches, futures


def divide(batch):
    return [12 // number for number in batch]


def test_those_who_waited_go_together():
    batches, futures = behind_a_busy_model([2, 3, 4], divide)
    assert batches == [[1], [2, 3, 4]]
    assert [future.result() for future in futures] == [6, 4, 3]


def test_a_bad_item_fails_alone():
    _, (before, bad, after) = behind_a_busy_model([2, 0, 4], divide)
    assert (before.result(), after.result()) == (6, 3)
    assert isinstance(bad.exception(), ZeroDivisionError)


def test_a_lost_cluster_is_not_tried_again_for_each():
    def fail(batch):
        raise ClusterError("unreachable")

    batches, futures = behind_a_busy_model([2, 3], fail)
    assert batches == [[1], [2, 3]]
    assert [str(future.exception()) for future in futures] == ["unreachable"] * 2
