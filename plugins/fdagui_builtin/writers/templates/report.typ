// The report arrives as JSON strings, which Typst never reads as markup.
#let parts = json(bytes(sys.inputs.parts))
#let title = parts.first().text
#let accent = rgb("#14476b")
#let muted = luma(90)

#set document(title: title)
#set page(
  paper: "a4",
  margin: (x: (210mm - 6.5in) / 2, top: 21mm, bottom: 23mm),
  footer: context text(8.5pt, muted, grid(
    columns: (1fr, auto), gutter: 1em, title, counter(page).display("1 / 1", both: true),
  )),
)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, ligatures: false, hyphenate: false)
#set par(leading: 0.6em, spacing: 0.9em)
#show heading: set text(accent)
#show heading.where(level: 1): set text(14pt)
#show heading.where(level: 1): set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 2): set text(11.5pt)

// A very long word, such as a file's name, may break anywhere instead of leaving the page.
#let breaking(length, body) = {
  show regex("\S{" + str(length) + ",}"): word => word.text.clusters().map(box).join()
  body
}

#let captioned(caption) = align(left, text(9.3pt, breaking(45)[
  #strong(caption.label + ". " + caption.title + ".") #caption.text
]))

#let figures(part) = block(breakable: false, above: 1.3em, below: 1.3em, grid(
  columns: (1fr,) * part.panels.len(), column-gutter: 0.2in, row-gutter: 0.6em, align: center,
  ..part.panels.map(panel => image(
    bytes(panel.svg), format: "svg", width: panel.inches * 1in, alt: panel.caption.title,
  )),
  ..part.panels.map(panel => captioned(panel.caption)),
))

#let tabulated(part) = block(breakable: part.rows.len() > 14, above: 1.4em, below: 1.4em, {
  block(sticky: true, below: 0.7em, captioned(part.caption))
  set text(if part.dense { 8pt } else { 9.3pt })
  breaking(if part.header.len() > 6 { 20 } else { 40 }, table(
    columns: part.header.len(),
    stroke: none,
    inset: (x: if part.dense { 3.5pt } else { 7pt }, y: 3.2pt),
    align: (x, _) => if part.numeric.at(x) { right } else { left },
    fill: (x, y) => if y > 0 and part.tints.at(y - 1).at(x) != "" { rgb(part.tints.at(y - 1).at(x)) },
    table.hline(stroke: 0.8pt),
    table.header(..part.header.map(strong), table.hline(stroke: 0.4pt)),
    ..part.rows.flatten(),
    table.hline(stroke: 0.8pt),
  ))
})

#let shaded = block.with(width: 100%, fill: rgb("#edf4f9"))
#let styles = (
  title: it => block(below: 0.9em, text(20pt, accent, weight: "bold", breaking(40, it))),
  subtitle: it => block(below: 1.5em, text(muted, it)),
  headline: it => shaded(below: 0pt, inset: (x: 12pt, top: 12pt, bottom: 1pt), text(15pt, strong(it))),
  caution: it => block(width: 100%, fill: rgb("fdf2d4"), inset: (x: 12pt, y: 8pt), it),
  answer: it => shaded(above: -0.3pt, inset: (x: 12pt, top: 9pt, bottom: 12pt), text(11.5pt, it)),
  chapter: heading.with(level: 1),
  section: heading.with(level: 2),
  label: it => block(sticky: true, above: 1.3em, below: 0.7em, strong(it)),
  body: it => par(breaking(80, it)),
  detail: it => par(text(9.7pt, breaking(80, it))),
  bullet: it => list(breaking(80, it)),
  reference: it => par(hanging-indent: 1.5em, text(9.5pt, it)),
  code: it => block(
    width: 100%, fill: luma(244), inset: 7pt,
    // Words are boxed, or a line could end between an option's two dashes.
    text(8.3pt, font: "DejaVu Sans Mono", it.split(" ").map(word => {
      if word.len() < 88 { box(word) } else { breaking(20, word) }
    }).join(" ")),
  ),
)

#let first-chapter = parts.position(part => part.at("style", default: "") == "chapter")
#for (position, part) in parts.enumerate() {
  // Page one stands alone, unless that would leave much of it empty.
  if position == first-chapter {
    context if here().page() == 1 and here().position().y > 200mm { colbreak(weak: true) }
  }
  if "panels" in part { figures(part) }
  else if "rows" in part { tabulated(part) }
  else { styles.at(part.style)(part.text) }
}
