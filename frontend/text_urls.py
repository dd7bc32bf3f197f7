from django.urls import path

from frontend.views import tagging

urlpatterns = [
    path("runs/<int:id>/predict/", tagging.predict, name="predict"),
    path("runs/<int:id>/add-text/", tagging.add_text, name="add-text"),
]
