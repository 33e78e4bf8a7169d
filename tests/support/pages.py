"""Reading a report as its reader would."""

import html
import re


def words(page, anchor):
    """The words of one section."""
    text = page.read_text(encoding="utf-8")
    markup = re.search(f'<section id="{anchor}">(.*?)</section>', text, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())
