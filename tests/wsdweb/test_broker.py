from pathlib import Path

from kombu import Connection

from wsdweb.celery import app


def test_a_message_that_is_being_written_is_not_yet_read(tmp_path, monkeypatch):
    options = dict.fromkeys(("data_folder_in", "data_folder_out"), str(tmp_path)) | {"control_folder": tmp_path / "c"}
    sizes, write = [], Path.write_text
    with Connection(transport=app.conf.broker_transport, transport_options=options) as connection:
        queue = connection.SimpleQueue("jobs")
        monkeypatch.setattr(Path, "write_text", lambda *given: (write(*given), sizes.append(queue.qsize())))
        queue.put({"unit": 1})
        assert (sizes, queue.qsize(), queue.get_nowait().payload) == ([0], 1, {"unit": 1})
