import json
import ssl

import pytest
import redis

from solvefarm import Farm, InputError
from submitter.broker import TASK, Broker


def test_a_queue_is_kept_short(broker_url):
    broker = Broker(broker_url, "farm")
    for units, depth in [(1, 1), (2, 3), (1000, 6), (1000, 6)]:
        broker.top_up("toy", units, processes=3)
        assert broker.depth("toy") == depth
    broker.close()


def test_messages_are_json_in_a_queue_of_this_farm_and_problem(broker_url, tmp_path):
    for name in ("a", "b"):
        with Farm(f"sqlite:///{tmp_path / name}", broker_url) as farm:
            farm.submit("golfer", groups=5, size=3, rounds=7, goal="count")
    with redis.Redis.from_url(broker_url) as client:
        queues = client.keys("solvefarm.*.golfer")
        message = json.loads(client.lindex(queues[0], 0))
    assert len(queues) == 2
    assert (message["content-type"], message["headers"]["task"]) == ("application/json", TASK)


def test_another_programs_celery_settings_are_ignored(broker_url, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    assert Broker(broker_url).app.connection_for_write().transport_cls == "redis"


def test_tls_certificates_are_verified_unless_the_url_says_otherwise():
    def settings(query):
        return Broker(f"rediss://127.0.0.1/0{query}").app.connection_for_write().ssl

    assert settings("?ssl_ca_certs=ca.pem") == {
        "ssl_cert_reqs": ssl.CERT_REQUIRED,
        "ssl_check_hostname": True,
        "ssl_ca_certs": "ca.pem",
    }
    assert settings("?ssl_cert_reqs=none")["ssl_cert_reqs"] == ssl.CERT_NONE


@pytest.mark.parametrize(
    "url",
    ["hunter2", "amqp://:hunter2@127.0.0.1", "redis://:1/hunter2@127.0.0.1", "redis://:hunter2"],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(InputError) as refusal:
        Broker(url)
    assert "hunter2" not in str(refusal.value)
