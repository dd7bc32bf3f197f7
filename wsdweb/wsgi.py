import django

from wsdweb import environment
from wsdweb.server.prefix import PrefixedHandler

environment.prepare()
django.setup()
application = PrefixedHandler()
