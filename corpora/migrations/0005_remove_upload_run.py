from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("corpora", "0004_passages")]

    operations = [migrations.RemoveField("upload", "run")]
