"""What is particular to MeSH."""

import re

SYSTEM = "mesh"
DESCRIPTOR_ID = re.compile(r"D\d{6}(?:\d{3})?")

# The headings that NLM's indexers consider for every article, in the order of their check list.
CHECK_TAGS = {
    "D006801": "Humans",
    "D000818": "Animals",
    "D008297": "Male",
    "D005260": "Female",
    "D011247": "Pregnancy",
    "D007231": "Infant, Newborn",
    "D007223": "Infant",
    "D002675": "Child, Preschool",
    "D002648": "Child",
    "D000293": "Adolescent",
    "D055815": "Young Adult",
    "D000328": "Adult",
    "D008875": "Middle Aged",
    "D000368": "Aged",
    "D000369": "Aged, 80 and over",
    "D002415": "Cats",
    "D002417": "Cattle",
    "D002642": "Chick Embryo",
    "D006224": "Cricetinae",
    "D004285": "Dogs",
    "D006168": "Guinea Pigs",
    "D051379": "Mice",
    "D011817": "Rabbits",
    "D051381": "Rats",
    "D049690": "History, Ancient",
    "D049691": "History, Medieval",
    "D049668": "History, 15th Century",
    "D049669": "History, 16th Century",
    "D049670": "History, 17th Century",
    "D049671": "History, 18th Century",
    "D049672": "History, 19th Century",
    "D049673": "History, 20th Century",
    "D049674": "History, 21st Century",
}


def uri(descriptor_id: str) -> str:
    return f"http://id.nlm.nih.gov/mesh/{descriptor_id}"
