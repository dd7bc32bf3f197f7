from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from kombu import Connection
from kombu.transport import filesystem

from wsdweb.celery import app


def connect(folder):
    options = dict.fromkeys(("data_folder_in", "data_folder_out"), str(folder)) | {"control_folder": folder / "c"}
    return Connection(transport=app.conf.broker_transport, transport_options=options)


def test_an_exchange_that_is_being_made_is_not_yet_read(tmp_path, monkeypatch):
    readings, lock = [], filesystem.lock
    with connect(tmp_path) as maker, connect(tmp_path) as reader, ThreadPoolExecutor() as pool:

        def read_before_it_is_filled(file, flags):
            if flags == filesystem.LOCK_EX:
                readings.append(pool.submit(reader.channel().get_table, "jobs"))
                wait(readings, timeout=0.3)
            lock(file, flags)

        monkeypatch.setattr(filesystem, "lock", read_before_it_is_filled)
        maker.channel()._queue_bind("jobs", "key", "", "queue")
        assert [reading.result() for reading in readings] == [[("key", "", "queue")]]


def test_a_message_that_is_being_written_is_not_yet_read(tmp_path, monkeypatch):
    sizes, write = [], Path.write_text
    with connect(tmp_path) as connection:
        queue = connection.SimpleQueue("jobs")
        monkeypatch.setattr(Path, "write_text", lambda *given: (write(*given), sizes.append(queue.qsize())))
        queue.put({"unit": 1})
        assert (sizes, queue.qsize(), queue.get_nowait().payload) == ([0], 1, {"unit": 1})
