"""A Python client for wsdweb. Start from `Client(url, token)`."""

from wsdweb_client.campaign import Campaign
from wsdweb_client.client import Client
from wsdweb_client.corpus import Corpus
from wsdweb_client.errors import JobFailed, Refused, ServerNote, Unreachable, WsdwebError
from wsdweb_client.run import Run

__all__ = ["Campaign", "Client", "Corpus", "JobFailed", "Refused", "Run", "ServerNote", "Unreachable", "WsdwebError"]
