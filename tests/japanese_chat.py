"""A small made-up corpus, with enough emotion triggers for a presumer."""

FOODS = ["カレー", "ラーメン", "寿司", "ケーキ", "うどん", "パン", "餃子", "プリン", "そば", "ピザ"]
THINGS = ["財布", "鍵", "傘", "眼鏡", "時計", "指輪", "手帳", "帽子", "切符", "写真"]
BEASTS = ["熊", "蛇", "蜂", "猪", "蜘蛛", "鮫", "狼", "野犬", "ワニ", "幽霊"]

DIALOGUES = [
    [
        "こんにちは",
        "はじめまして！",
        "休日の予定はありますか？",
        f"{food}が美味しいですね。",
        f"{food}をもらったので嬉しいです。",
        f"{thing}をなくして悲しいです。",
        f"{beast}が出るから怖いです。",
        f"{food}を作りました。",
        f"{thing}をなくしました。",
        "寒いですよね。",
    ]
    for food, thing, beast in zip(FOODS, THINGS, BEASTS, strict=True)
]
UTTERANCES = [text for dialogue in DIALOGUES for text in dialogue]


def as_csv(dialogues=DIALOGUES):
    rows = [f"{number},{text}" for number, dialogue in enumerate(dialogues) for text in dialogue]
    return "\n".join(["dialogue,text", *rows])
