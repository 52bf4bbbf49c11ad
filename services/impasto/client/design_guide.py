"""The one design guide. `get_design_guide`, the MCP instructions and the assistant's prompt all give this text."""

DESIGN_GUIDE = """\
# Design guide

## Order of work
1. Call get_brand_kit. If there is a kit, its colours, fonts, logos and notes win over everything below.
2. Call get_workspace to read what is there, or create_workspace for something new. If a design already has \
variables, make the next piece with set_variables and export_image, and leave its layout alone.
3. Settle the one thing that the piece says. Set the background, then place the headline, the visual, and the rest.
4. Give each headline and paragraph a text block of its own, so that a person can edit it. Name every block.
5. Look with get_canvas_snapshot every few changes. Each reply gives the block's real size: put the next one below y \
+ height, and never guess where text ends. Act on hints, warnings and clamped values.

## Sizes
Feed post 1080x1350. Square 1080x1080. Story or reel 1080x1920, with its top and bottom 250 px left empty for the \
app's controls. Slide 1920x1080. Link preview 1200x630. Wide post or code card 1600x900. Video thumbnail 1280x720.

## Layout
- Keep a margin of at least 6% of the short side all round: 64 to 96 px at 1080. Only backgrounds and decoration \
bleed.
- Space things in steps of 8 px. What belongs together is 16 to 24 apart, and groups are 48 or more apart.
- Hang everything from one left edge, or centre everything. set_guides, align_blocks and distribute_blocks keep it \
true.
- One thing is clearly the largest. Leave about a third of the canvas empty, and cut words before you shrink them.
- Cards share one radius and one padding, of at least 32. Use one kind of shadow, soft and low: shadowY 24, \
shadowBlur 60.

## Type
- People see it on a phone. At 1080 wide nothing is under 24 px, body text is 32 to 40, and a headline 80 to 128.
- At most two families and three sizes. Set things apart by weight and colour first.
- Headlines: under ten words, weight 700 or more, lineHeight 1.05 to 1.15, letterSpacing about -2% of the size. \
Body: lineHeight 1.3 to 1.5, and a width, so that it wraps at about 45 characters. Small capitals labels: \
letterSpacing 3.
- Always there: Inter (neutral), Playfair Display (editorial), JetBrains Mono (technical), Nunito (friendly). \
search_fonts finds any Google family and its weights. Good pairs are Space Grotesk with Inter for technology, \
Fraunces with Inter for food and craft, and Anton with DM Sans for events.

## Colour
- One ground, one text colour with a muted step, and one accent on about a tenth of the area.
- Contrast is at least 4.5:1, or 3:1 for bold text over 48 px. Over a photo or a busy background, put a shape behind \
the text, or dim the photo with brightness.
- Dark: ground #0b1020, text #f8fafc, muted #a5b0c5, accent #818cf8. Light: #faf7f2, #1c1917, #57534e, #c2410c.
- Keep a gradient to neighbouring hues. A noise of 5 to 12 stops it from banding.

## Blocks
- code: at most 15 lines of 60 characters. Give it a width, and its font size follows.
- window and phone_mockup frame a screenshot. image with fit cover never distorts. icon: find its name with \
search_icons, and keep to one style. shape makes cards, rules (line) and, with its text, buttons and badges.
- qr: dark on light, at least 200 px, with the address written beside it.
- html is for one component that other blocks cannot make, such as a chart or a row of figures, sized to its \
content. Never build the whole design, or its headline, in one. Try list_components first. It needs all three of \
html, css and js. In the css, declare its look in :root, each variable after a comment such as /* @type:color */ or \
/* @type:number min:0 max:64 unit:px */ (also shadow, boolean, icon, string). In the js, declare its content one to \
a line, as in // @var title:string = "Hello" (also number, boolean, color, gradient, url, object, and array, a JSON \
list of strings). These exist already when the script runs: use them, and do not declare them again. It has no \
network.

## Templates
Write {{name}} wherever the next piece will differ, and give that text a width and room to grow. A date can be \
today.

## Before you finish, check a snapshot
- Can the headline be read in two seconds, at the size of a thumbnail?
- Is anything cut off, overlapping by accident, or inside the margin? Is a word alone on its last line?
- Do edges line up, and are like gaps equal? Does all text stand out from what is behind it?
- Is any {{name}} or placeholder left? Is it the brand's? Then call export_image.
"""


def is_for_design(toolsets: str) -> bool:
    return "blocks" in map(str.strip, toolsets.split(","))
