"""Plays a canvas, which has no elements, by reading its pixels. It needs tesseract and no model."""

GAME = """data:text/html,<canvas id=game width=400 height=160></canvas><script>
const pen = game.getContext("2d");
let score = 0;
function paint() {
  pen.fillStyle = "navy";
  pen.fillRect(0, 0, 400, 160);
  pen.fillStyle = "white";
  pen.font = "20px sans-serif";
  pen.fillText("Score: " + score, 30, 40);
  pen.fillText("Collect", 30, 120);
  pen.fillText("Reset", 270, 120);
}
game.onclick = event => { score = event.offsetX < 200 ? score + 25 : 0; paint(); };
paint();
</script>"""

browse(GAME)
click(by.ocr("Collect"), expect = by.ocr("Score: 25"))
click(by.ocr("Collect"), expect = by.ocr("Score: 50"))
click(by.ocr("Reset").right_of(by.ocr("Collect")), expect = by.ocr("Score: 0"))
expect_contains(vision.read_text(by.id("game")), "Collect")
