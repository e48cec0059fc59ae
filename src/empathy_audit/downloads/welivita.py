"""Where the files behind Welivita and Pu's trained systems are, and their sha256.

Each table maps a file's local name to its path in the repository and its sha256.
"""

_DIALOGUES = {
    "afraid": "2f777f898ef05727e0add0132a4559268484d42d1df32b1e06dec43aa5fd697d",
    "angry": "cbe46ed53b894ef7fdc60a20e80a328686d6168ecea8712a435f2c14e8123959",
    "annoyed": "24705634fa1ef208b624ab36fa9f9d447db0d8b96a9d426041eb1246463d44b1",
    "anticipating": "f2f07d654fbd83ebb5e225bc39c491a8608f35d3f525260f7715d443732ee682",
    "anxious": "d0401f598e8db3523f71873cb3f53449811056e0a2122cd6d40f2796c1ab0f30",
    "apprehensive": "09a41daccd89bcaad8b73345138897fd2717797be8bb876e3654daa111840cba",
    "ashamed": "aa55c0e4ca6b35e85905d33129d6bc3299f07648c071717850beb36358ea027e",
    "caring": "3cf84e90f5c70ec852505f83c60c6dc3c11a891c04176b69548cb7f3249e3c89",
    "confident": "acc6b3b52732c270be4dad4329d3d3a68bd35bfa44730afa52e3ce2c07ea14e9",
    "content": "5fb1ee5a6314482e16927a8e30f35609662cd7b0d9d2debf9ef9b6f3a435f01b",
    "devastated": "5c6b721b9d6bf3934d96ae0140232fdf003df58e7c195279d3de5fb9775f36e6",
    "disappointed": "9e5f90c72099086a5b14ada134a1a34b5b1552d68aa856c5fea3b9a05a5b0cf3",
    "disgusted": "31abbcfee8be1a9f70bfe0e18af7a8ed48106cb8fa6cbc7aaf800fce84cc3ead",
    "embarrassed": "2164b3bc7f3247ac620face4e5187cc37e49b420ae02399751ae83dd04ce2947",
    "excited": "4acaac1bdb09cd67864f622847dbbaa78fd3675dec3a1903cbcacb755b73ac72",
    "faithful": "ff36e9361653b684fcb14bff78fef6890d419bb00e6c174bc3b72195c61b4fa4",
    "furious": "bb56a0f0ad238f98d5898fd4bf74e383b8de691de6f7c02dc0a56f8124078571",
    "grateful": "16510ce9c3ba92fdd719dcdff261d65bd074fe8df5e8cde0504915dd595f9ec7",
    "guilty": "800a578339589d8a7fd52a38ee276beb81edc0194408e03ea07c6ee846f19f02",
    "hopeful": "0918b00ec16cd8c8d01b869ccee775720a2dd15084084e53d177ae1f48f37412",
    "impressed": "c6ce2d2dff49e9d8f85f96d2b35c99fd91339114281e3f7286332c5c61b3141c",
    "jealous": "2a2a30caa2e030860e9e5ba09f614f1703ba0151b5a22058df19272f62ed01f5",
    "joyful": "5227602a9f176788363699cd7da2a4c6a6853e2f93944ef1a19f29063dee9c0d",
    "lonely": "5b197d2a21604dc30878b4b22fcca2d9d6b7856d7ec45e1183b56dd8f2de87e2",
    "nostalgic": "6e2abf53fc47ba638c4f7b591481c4f5cf5660b1f942d1de7c7ac5fa0b4ed558",
    "prepared": "16076df4da4902a22b1bdeac9a84e5391d90c976648f729ac626bdfc7b694a9d",
    "proud": "6dad3323062fd9fbbd538fd22a6bd0e96eda842c89b4ead20eec8117c6ac09ff",
    "sad": "49d387dbae013b682313fbd01eef52980d825cb1b29367a90847239d9f6af427",
    "sentimental": "57064ff3d471e839837b437ee2b9129e386249d40840df7ac22b71e9a324132c",
    "surprised": "ef2b91e17bbde30c656bbefd498c08aced54e5d8524beb222222726a4ae46f5e",
    "terrified": "5b4128ccf7077d7e8773859f3e42e5192404bd839ecffd574b0d822d55cda60f",
    "trusting": "ec3c06c9a7ff71db017323c437d00fa8f089d4c2c3ab31e4327abaf25b79daf0",
}
INTENT_DIALOGUES = {
    f"{emotion}.csv": (f"datasets/empatheticdialogues_annotated/{emotion}.csv", sha256)
    for emotion, sha256 in _DIALOGUES.items()
}

MI_REPHRASING = {
    "PP-Dataset-template+retrieve-advise_test.txt": (
        "Data/PP Dataset/template+retrieve/advise_test.txt",
        "4165954678baffb1d70fc7414b92c750df3657e1b3dd018810b472658da805f8",
    ),
    "PP-Dataset-template+retrieve-advise_train.txt": (
        "Data/PP Dataset/template+retrieve/advise_train.txt",
        "6e48202964c2dec947d66960712355b59f0f48842528c6e73778924c0a065c55",
    ),
    "PP-Dataset-template+retrieve-advise_valid.txt": (
        "Data/PP Dataset/template+retrieve/advise_valid.txt",
        "d8e267997c8ac834a2802a34b300356ccfb42104d11eb04803718f36e0317799",
    ),
    "PPA-Dataset-template+retrieve-advise_test.txt": (
        "Data/PPA Dataset/template+retrieve/advise_test.txt",
        "f88465acbd4cb8aa3e32343f8fd61c2da70bd259cdee2d0402e01a468042073a",
    ),
    "PPA-Dataset-template+retrieve-advise_valid.txt": (
        "Data/PPA Dataset/template+retrieve/advise_valid.txt",
        "d25a7820db679ca6447fc86ccce37116c776e3f9aa45a873a89693dcc0c0234e",
    ),
    "MI-Rephraser-Blender-output-train_PPA_test_PP-template_retrieve.csv": (
        "Software/MI Rephraser/Blender/output/train_PPA_test_PP/template_retrieve.csv",
        "51aacb01b2af5f38a294cd8b04ee23872a42cf8a3b2aa70fa45c07495af3544d",
    ),
    "MI-Rephraser-GPT3-output-train_PPA_test_PP-template_retrieve.csv": (
        "Software/MI Rephraser/GPT3/output/train_PPA_test_PP/template_retrieve.csv",
        "91c39e92347a5b1836a4a9147a6196e1361e150846891c4131ae69d1c3f51545",
    ),
}

_MOVIES = "Data/Training data for the dialogue emotion classifier"
MOVIE_DIALOGUES = {
    "1-MTurk_groundtruth_labels_9K.csv": (
        f"{_MOVIES}/1. MTurk_groundtruth_labels_9K.csv",
        "fc09da05501c21217425ca7733dff42fdd10ee96cd599abeebfb2f77720eed04",
    ),
    "2-Similar_dialogs_3K.csv": (
        f"{_MOVIES}/2. Similar_dialogs_3K.csv",
        "f50f5d4d9428b164b3f97ecc5cd3ce7923815750d189978e07bc6d4ba20e27f1",
    ),
    "3-Self-labeled_dialogs_4K.csv": (
        f"{_MOVIES}/3. Self-labeled_dialogs_4K.csv",
        "871a759482eb507ad24984d1e2bdf6e54d705daef1b10a1dbd6ee76fa51c9cea",
    ),
    "4-Similar_self-labeled_dialogs_2K.csv": (
        f"{_MOVIES}/4. Similar_self-labeled_dialogs_2K.csv",
        "032c4486981773d704f5a2e74f51906ab01861072f7cbf6722b4651cca3276dd",
    ),
}
