"""Words and emoji that nearly always express one emotion. Ambiguous ones (like, sick, mean) are left out."""

_ENGLISH = {
    "anger": """anger angers angry angrier annoy annoyed annoying annoys bullshit dammit damn damnit
        enraged frustrate frustrated frustrates frustrating frustration furious grr grrr hate hated hates
        hating idiot idiots infuriates infuriating irritated irritates irritating jerk jerks livid mad
        outraged outrageous pissed pisses rage ridiculous rude stupid unacceptable unfair""",
    "contentment": """admire adorable adore beautiful brilliant charming comfy cozy cute delicious enjoy
        enjoyed enjoys fabulous fantastic fond gorgeous grateful handsome love loved lovely loves loving
        peaceful pleasant relaxing satisfied satisfying tasty thankful wonderful yum yummy""",
    "disgust": """awful creepy disgust disgusted disgusting disgusts eew ew eww ewww filthy gross grossed
        hideous horrible horrid icky nasty nauseating repulsive revolting sickening smelly stinks stinky
        terrible ugh ugly vile yuck yucky""",
    "fear": """afraid anxious dread fear fearful frightened frightening frightens horrified nervous panic
        panicking scare scared scares scary terrified terrifies terrifying""",
    "joy": """awesome cheerful congrats congratulations delighted ecstatic excited exciting glad haha hahah
        hahaha hahahaha happier happiest happily happiness happy hehe hilarious hooray hurray joy joyful
        lmao overjoyed stoked thrilled woohoo woot yay yayy yippee""",
    "sadness": """bummed bummer cried cry crying depressed depressing depression devastated disappointed
        disappointing disappointment grief heartbreaking heartbroken homesick hopeless lonely miserable
        pity regret sad saddest sadder sadly sadness sorrow sorry tears tragic unfortunate unfortunately
        unhappy""",
    "surprise": """amazed astonished astonishing omg shocked shocking stunned surprise surprised surprising
        unbelievable unexpected whoa woah wow""",
}
_CHINESE = {
    "anger": """愤怒 生气 气死 气人 气愤 可恶 混蛋 王八蛋 去死 滚开 滚蛋 闭嘴 他妈的 妈的 尼玛 火大 恼火 发火
        抓狂 欠揍 找死 凭什么 太过分 岂有此理 烦死 [怒] [怒骂]""",
    "contentment": """喜欢 喜爱 可爱 漂亮 好看 好美 真美 美丽 好吃 好听 真棒 好棒 太棒 不错 爱你 最爱 大爱
        欣赏 佩服 崇拜 完美 温暖 满意 好帅 [赞] [心] [爱你] [给力]""",
    "disgust": """恶心 讨厌 厌恶 鄙视 无耻 下流 变态 垃圾 反感 难看 难吃 难听 嫌弃 虚伪 龌龊 猥琐 不要脸 真丑
        好丑 无语 坑爹 想吐 [吐]""",
    "fear": "害怕 可怕 恐怖 恐惧 吓死 吓人 好怕 紧张 惊恐 心慌",
    "joy": "开心 高兴 快乐 哈哈 嘻嘻 嘿嘿 幸福 太好了 兴奋 愉快 恭喜 欢乐 笑死 好玩 喜悦 [偷笑] [耶]",
    "sadness": """难过 伤心 悲伤 悲哀 痛苦 心痛 心疼 心碎 想哭 哭了 眼泪 流泪 失望 孤独 寂寞 遗憾 可怜 难受
        郁闷 悲剧 绝望 委屈 呜呜 可惜 [泪]""",
    "surprise": "惊讶 吃惊 震惊 没想到 竟然 居然 天哪 天啊 不会吧 不可思议 难以置信",
}
_EMOJI = {
    "anger": "😠 😡 🤬 😤 👿 💢",
    "contentment": "😍 🥰 😘 ❤ ❤️ 💕 💖 💙 💜 😌",
    "disgust": "🤢 🤮 😖 💩",
    "fear": "😨 😰 😱",
    "joy": "😀 😁 😂 😃 😄 😆 😊 🤣 🎉 🥳",
    "sadness": "😢 😭 😞 😔 😥 ☹ ☹️ 🙁 💔",
    "surprise": "😮 😯 😲 🤯",
}
_EMOTICONS = {"contentment": "<3", "joy": ":d :-d", "sadness": ":( :-( :'("}

SEEDED_EMOTIONS = tuple(_ENGLISH)


def _by_word(*lists: dict[str, str]) -> dict[str, str]:
    return {word: emotion for each in lists for emotion, words in each.items() for word in words.split()}


SEEDS = {"en": _by_word(_ENGLISH, _EMOJI, _EMOTICONS), "zh": _by_word(_CHINESE, _EMOJI)}
"""For each language, the emotion of each seed."""
