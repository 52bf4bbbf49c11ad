"""Text in every script that the bundled fonts cover."""

SAMPLES = {
    "Latin": "Order service: a naïve café's office, AVAWAY (v2.1) -> ready-made/for-all? Yes! Tiếng Việt",
    "Cyrillic": "Сервис заказов, «шлюз» и ещё кое-что. Їжак ґанок, съешь же этих мягких булок",
    "Greek": "Υπηρεσία παραγγελιών και πύλη για όλους τους χρήστες",
    "Chinese": "订单服务 API 网关，负责（全部）请求。「你好」、世界！繁體中文也可以：資料庫與佇列",
    "Japanese": "注文サービスはゲートウェイ経由で、直接「データベース」へ。ちょっと待って！ｶﾀｶﾅ",
    "Korean": "주문 서비스는 게이트웨이를 통해 데이터베이스(資料)에 연결됩니다. 안녕하세요!",
    "Arabic": "خدمة الطلبات تتصل بقاعدة البيانات، ثم ترسل ١٢٣ رسالة (مَرْحَبًا). لا مشكلة؟",
    "Hebrew": "שירות ההזמנות מתחבר למסד הנתונים (שָׁלוֹם), ושולח 123 הודעות ב-₪5!",
    "emoji": "🚀 👍🏽👨‍👩‍👧‍👦 🇯🇵🇧🇷 ❤️ 1️⃣ ✅⚠️ 🏳️‍🌈 ☕⭐ ⬜ 🔒 ✓ → ☀ © 🧑🏿‍💻",
    "mixed": "API 网关 → Сервис 🚀 שלום (world) 12% مرحبا بالعالم, 한국어 and カナ ok 👍🏽",
    "spacing": "tab\tstops\tand  two   spaces, no\xa0break, soft\xadhyphen\xadation, https://example.com/a?b=c-1&d[e]",
}
