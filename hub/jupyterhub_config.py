"""A hub on one machine, where each student has an account and their own copy of the lessons."""

import os
import sys
from pathlib import Path

from mdcourse.paths import PACKAGE
from mdcourse.start import FIRST_LESSON

INSTRUCTORS = {"instructor"}
TOOLS = Path(sys.executable).parent

c = get_config()  # noqa: F821
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.PAMAuthenticator.allowed_groups = {"students"}
c.Authenticator.admin_users = INSTRUCTORS
c.Spawner.cmd = [str(TOOLS / "jupyterhub-singleuser")]
c.Spawner.environment = {"PATH": f"{TOOLS}{os.pathsep}{os.defpath}"}
# A whole room logs in at once.
c.Spawner.http_timeout = 120


def set_up_student(spawner):
    if spawner.user.name not in INSTRUCTORS:
        # The copy is made by the student's own process: root never writes in a folder that a student controls.
        script = 'mdcourse start ~/my-course --no-launch && exec jupyterhub-singleuser "$@"'
        spawner.cmd = ["/bin/sh", "-c", script, "sh"]
        spawner.notebook_dir = "~/my-course"
        spawner.default_url = f"/lab/tree/{FIRST_LESSON}"
        spawner.environment = spawner.environment | {"JUPYTER_CONFIG_PATH": str(PACKAGE / "jupyter")}


c.Spawner.pre_spawn_hook = set_up_student
