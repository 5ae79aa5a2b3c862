"""A small invented corpus in which words predict labels, for tests that need a trained model."""

import random

from labelkin import Document, Label

LABELS = [
    Label("D002318", "Cardiovascular Diseases", tree_numbers=("C14",)),
    Label("D009203", "Myocardial Infarction", ("Heart Attack",), tree_numbers=("C14.280",)),
    Label("D006973", "Hypertension", ("High Blood Pressure",), tree_numbers=("C14.907",)),
    Label("D012140", "Respiratory Tract Diseases", tree_numbers=("C08",)),
    Label("D001249", "Asthma", tree_numbers=("C08.127",)),
    Label("D011014", "Pneumonia", tree_numbers=("C08.730",)),
    Label("D000755", "Anemia, Sickle Cell", tree_numbers=("C15",)),
    Label("D003920", "Diabetes Mellitus", ("Diabetes",), tree_numbers=("C18",)),
    Label("D001241", "Aspirin", ("Acetylsalicylic Acid",), tree_numbers=("D02",)),
    Label("D007328", "Insulin", tree_numbers=("D06",)),
    Label("D000420", "Albuterol", ("Salbutamol",), tree_numbers=("D03",)),
    Label("D010406", "Penicillins", tree_numbers=("D04",)),
    Label("D006801", "Humans", tree_numbers=("B01.050",)),
    Label("D051379", "Mice", ("Mouse",), tree_numbers=("B01.060",)),
    Label("D008288", "Malaria", tree_numbers=("C01",)),  # No document has this one.
]
NAMES = {label.id: label.name for label in LABELS}

# A disease, its usual drug, and the words that come with them.
_TOPICS = [
    ("D009203", "D001241", "myocardial infarction", "coronary troponin stent ischemic chest"),
    ("D006973", None, "hypertension", "systolic diastolic sodium arterial renin"),
    ("D001249", "D000420", "asthma", "wheeze airway inhaler bronchial allergen"),
    ("D011014", "D010406", "pneumonia", "sputum consolidation lobar cough bacterial"),
    ("D000755", None, "sickle cell anemia", "hemoglobin crisis transfusion spleen erythrocyte"),
    ("D003920", "D007328", "diabetes", "glucose pancreatic glycemic islet retinopathy"),
]
_SUBJECTS = {"D006801": "patients volunteers hospital", "D051379": "mice murine knockout"}
_FILLER = """results showed increase decrease study group treatment effect measured compared
    outcome analysis weeks baseline response level significant trial observed risk""".split()


def documents(count, *, seed=0, prefix="doc"):
    chance = random.Random(seed)
    return [_document(f"{prefix}{number:04}", chance) for number in range(count)]


def _document(document_id, chance):
    disease, drug, name, words = chance.choice(_TOPICS)
    subject = "D006801" if chance.random() < 0.7 else "D051379"
    labels, title = [disease, subject], f"{chance.choice(_FILLER).title()} in {name}"
    if drug and chance.random() < 0.6:
        labels.append(drug)
        title = f"{NAMES[drug]} and {title[0].lower()}{title[1:]}"
    sentences = [
        [*chance.sample(words.split(), 2), *chance.sample(_FILLER, 4)],
        [*chance.sample(_SUBJECTS[subject].split(), 2), *chance.sample(_FILLER, 4)],
        [name, chance.choice(words.split()), *chance.sample(_FILLER, 3)],
    ]
    text = " ".join(" ".join(sentence).capitalize() + "." for sentence in sentences)
    return Document(
        id=document_id,
        title=title,
        text=text,
        labels=tuple(labels),
        year=chance.randint(2000, 2020),
    )
