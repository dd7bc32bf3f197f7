"""The one screen on which people judge, settle conflicts and work through the quick queue."""
