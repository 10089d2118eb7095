"""Opens a local file in Chromium, with no network."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

CHROMIUM = os.environ.get("CHROMIUM", shutil.which("chromium") or shutil.which("chromium-browser"))
MISSING = "Chromium is not installed; set CHROMIUM to the program"
_FLAGS = (
    *("--headless", "--disable-gpu", "--no-first-run", "--disable-quic", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"),
)


def run(path, *options):
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []  # it refuses to start otherwise
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [CHROMIUM, *_FLAGS, *as_root, f"--user-data-dir={profile}", *options, Path(path).as_uri()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout


def print_to_pdf(path):
    pdf = Path(path).with_suffix(".pdf")
    run(path, "--no-pdf-header-footer", f"--print-to-pdf={pdf}")
    return pdf


def evaluate(path, expression):
    """What a JavaScript expression gives, once a copy of the page has loaded."""
    probe = Path(path).with_name("probe.html")
    script = f"onload = () => {{ document.body.dataset.answer = JSON.stringify({expression}) }}"
    page = re.sub(r"^<\?xml.*?>", '<!DOCTYPE html><meta charset="utf-8">', Path(path).read_text(encoding="utf-8"))
    probe.write_text(f"{page}<script>{script}</script>", encoding="utf-8")
    return json.loads(html.unescape(re.search(r'<body data-answer="([^"]*)"', run(probe, "--dump-dom"))[1]))
