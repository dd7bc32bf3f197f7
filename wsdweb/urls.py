from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import DefaultRouter

from accounts.api import AccountViewSet, TokenViewSet
from adjudication.api.acceptances import AcceptanceViewSet
from adjudication.api.assignments import AssignmentViewSet, FlagViewSet, JudgementViewSet
from adjudication.api.campaigns import CampaignViewSet, HistoryExportView, JudgementsExportView, SendBackView
from adjudication.api.crowd import OpenLinkView, ParticipantsExportView, ParticipantsView, ParticipantViewSet
from adjudication.api.decisions import DecisionViewSet, QueueView, SuspectsView
from adjudication.api.estimates import EstimatedGoldViewSet, LabelsExportView, SoftScoresView
from adjudication.api.instances import BulkLabelView, ExclusionView, TargetView, TestSplitView
from adjudication.api.maps import ClusterLabelView, ClustersView
from adjudication.api.releases import ReleaseViewSet
from adjudication.api.senses import SenseViewSet
from corpora.api.corpora import CorpusViewSet, InstanceViewSet, InvitationViewSet, MembershipViewSet
from ensemble.api.endpoints import CorpusEndpointsView, EndpointViewSet
from ensemble.api.inquiries import InquiryViewSet
from ensemble.api.results import TablesView
from ensemble.api.runs import RunViewSet, StudyViewSet, SystemViewSet
from ensemble.api.uploads import UploadViewSet
from wsdweb.api import WorkersView
from wsdweb.server.health import health, ready

router = DefaultRouter()
router.include_format_suffixes = False
for prefix, viewset in {
    "corpora": CorpusViewSet,
    "instances": InstanceViewSet,
    "members": MembershipViewSet,
    "invitations": InvitationViewSet,
    "uploads": UploadViewSet,
    "runs": RunViewSet,
    "systems": SystemViewSet,
    "studies": StudyViewSet,
    "endpoints": EndpointViewSet,
    "inquiries": InquiryViewSet,
    "acceptances": AcceptanceViewSet,
    "estimated-gold": EstimatedGoldViewSet,
    "decisions": DecisionViewSet,
    "senses": SenseViewSet,
    "releases": ReleaseViewSet,
    "campaigns": CampaignViewSet,
    "assignments": AssignmentViewSet,
    "participants": ParticipantViewSet,
    "judgements": JudgementViewSet,
    "flags": FlagViewSet,
    "tokens": TokenViewSet,
    "accounts": AccountViewSet,
}.items():
    router.register(prefix, viewset, basename=prefix)

reference = SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name="frontend/api_reference.html")

api = [
    *router.urls,
    path("runs/<int:id>/queue/", QueueView.as_view(), name="runs-queue"),
    path("runs/<int:id>/suspects/", SuspectsView.as_view(), name="runs-suspects"),
    path("runs/<int:id>/soft-scores/", SoftScoresView.as_view(), name="runs-soft-scores"),
    path("campaigns/<int:id>/link/", OpenLinkView.as_view(), name="campaigns-link"),
    path("campaigns/<int:id>/participants/", ParticipantsView.as_view(), name="campaigns-participants"),
    path(
        "campaigns/<int:id>/participants/export/",
        ParticipantsExportView.as_view(),
        name="campaigns-participants-export",
    ),
    path("corpora/<int:id>/judgements/", JudgementsExportView.as_view(), name="corpora-judgements"),
    path("corpora/<int:id>/labels/", LabelsExportView.as_view(), name="corpora-labels"),
    path("corpora/<int:id>/history/", HistoryExportView.as_view(), name="corpora-history"),
    path("corpora/<int:id>/send-back/", SendBackView.as_view(), name="corpora-send-back"),
    path("corpora/<int:id>/endpoints/", CorpusEndpointsView.as_view(), name="corpora-endpoints"),
    path("corpora/<int:id>/bulk/", BulkLabelView.as_view(), name="corpora-bulk"),
    path("corpora/<int:id>/clusters/", ClustersView.as_view(), name="corpora-clusters"),
    path("corpora/<int:id>/clusters/label/", ClusterLabelView.as_view(), name="corpora-clusters-label"),
    path("corpora/<int:id>/exclude/", ExclusionView.as_view(), name="corpora-exclude"),
    path("corpora/<int:id>/test-split/", TestSplitView.as_view(), name="corpora-test-split"),
    path("instances/<int:id>/target/", TargetView.as_view(), name="instances-target"),
    path("tables/", TablesView.as_view(), name="tables"),
    path("workers/", WorkersView.as_view(), name="workers"),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", reference, name="docs"),
]

urlpatterns = [
    path("health/", health),
    path("ready/", ready),
    path("api/v1/", include((api, "api"))),
    path("", include("frontend.urls")),
]
