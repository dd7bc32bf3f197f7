import sys
from pathlib import Path

import boto3
import pytest
import requests

from benchmarks.deployment import deployment, free_port, wait_for
from tests.faults.gate import Gate
from tests.support import SAMPLE, SAMPLE_FLAGS

KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}


@pytest.mark.once
def test_workers_that_share_only_postgresql_redis_and_a_bucket_finish_one_run(installed, tmp_path, postgresql, redis):
    with deployment(tmp_path / "web", postgresql, redis) as web:
        endpoint = f"http://127.0.0.1:{(port := free_port())}"
        web.start(sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", port)
        wait_for(lambda: "Running on" in web.log.read_text(), "the mock of S3")
        s3 = boto3.resource(
            "s3", endpoint_url=endpoint, region_name="us-east-1", aws_access_key_id="test", aws_secret_access_key="test"
        )
        bucket = s3.create_bucket(Bucket="lab")
        web.environment |= KEYS | {
            "AWS_EC2_METADATA_DISABLED": "true",
            "WSDWEB_S3_BUCKET": "lab/wsdweb",
            "WSDWEB_S3_ENDPOINT": endpoint,
            "DJANGO_SETTINGS_MODULE": "tests.faults.settings",
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }
        web.serve("wsdweb", "serve", "--workers", 0)
        call, machines = web.client(), [tmp_path / name for name in ("one", "other")]
        for machine in machines:
            web.environment["WSDWEB_DATA_DIR"] = str(machine)
            web.start("celery", "-A", "wsdweb", "worker", "--concurrency", 1)
        wait_for(lambda: requests.get(f"{web.url}/ready/").json()["worker_slots"] == 2, "both workers")
        assert [worker["alive"] for worker in call("workers/")["workers"]] == [True, True]

        files = {path.name: path.read_bytes() for path in SAMPLE.iterdir() if path.suffix != ".md"}
        upload = f"uploads/{call('uploads/', files=files)['id']}/"
        call(f"{upload}confirm/", {"name": "mine"})
        wait_for(lambda: call(upload)["job"]["state"] == "finished", "the import")
        corpus, gates = call(upload)["corpus"], [*map(Gate, machines)]
        with gates[0].closed("Training"), gates[1].closed("Training"):
            run = f"runs/{call('runs/', {'corpus': corpus, 'preset': 'paper'})['id']}/"
            assert gates[0].held() != gates[1].held()  # each has trained a word
            assert [(job["running"], job["waiting"]) for job in call("workers/")["queue"]] == [(2, 2)]
        installed.run("import_corpus", "mine", *SAMPLE_FLAGS)
        installed.run("train", "mine", "--preset", "paper")
        wait_for(lambda: call(run)["state"] == "finished", "the run")
        alone = installed.run("export_predictions", "mine", "--format", "csv").stdout
        assert call(f"{run}export/?format=csv").splitlines() == alone.splitlines()
        assert call(f"{run}predict/", {"text": "The bank was shut."})["tags"]
        assert not [*tmp_path.glob("one/files"), *tmp_path.glob("other/files"), *tmp_path.glob("web/state/files")]

        assert any("/runs/" in stored.key for stored in bucket.objects.all())
        call(run, method="DELETE")
        wait_for(lambda: not any("/runs/" in stored.key for stored in bucket.objects.all()), "the files to go")
