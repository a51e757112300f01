#let doc = json(bytes(sys.inputs.content))
#let (ink, accent, grey, rule) = (rgb("#1d2430"), rgb("#17548a"), rgb("#5f6875"), rgb("#c9ced6"))
#let thai = doc.lang == "th"

#set document(title: doc.title, date: none)
#set text(font: doc.fonts, size: 10pt, lang: doc.lang, fill: ink, ligatures: false, features: (calt: 0), hyphenate: false)
#set par(leading: if thai { 0.85em } else { 0.68em }, spacing: 1.05em)
#set page(paper: doc.paper, margin: (x: 21mm, top: 20mm, bottom: 22mm), footer: context {
  set text(8pt, fill: grey)
  let letters = doc.title.clusters()
  if letters.len() > 80 { letters.slice(0, 80).join() + "…" } else { doc.title }
  h(1fr)
  counter(page).display("1 / 1", both: true)
})
// A very long word may break anywhere. Thai has no spaces, and is broken between its words by dictionary.
#show regex("[^\\s\\p{Thai}\u{200b}]{36,}"): it => it.text.clusters().join("\u{200b}")
// Terms that the dictionary would take for two words.
#show regex("หายนะ|หมดสภาพ|สมดุลย์|สถานะ|ล้มเหลว|ขณะนี้"): box
#show outline.entry.where(level: 1): set block(above: 1em)
#show outline.entry.where(level: 1): set text(weight: "bold")
#show heading.where(level: 1): it => block(above: 2em, below: 0.9em, sticky: true, width: 100%,
  stroke: (bottom: 0.08em + text.fill), inset: (bottom: 0.4em), it.body)
#show heading.where(level: 2): set block(above: 1.8em, below: 0.8em)
#show heading.where(level: 3): set block(above: 1.4em, below: 0.75em)

#let caption(block) = text(0.85em, fill: grey)[#text(weight: "bold", fill: ink, block.number)#h(0.7em)#block.caption]

#let long-name = regex("[\\w.&&\\P{Thai}]{16,35}") // made once, as that takes longer than setting a table

#let grid-of(data, tone) = layout(room => {
  set text(if data.header.len() > 11 { 0.74em } else { 0.84em }, number-width: "tabular")
  set par(leading: if thai { 0.7em } else { 0.5em })
  let made(columns) = table(
    columns: columns,
    align: (x, y) => (if data.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
    inset: (x: 0.45em, y: if thai { 0.48em } else { 0.4em }),
    stroke: (x, y) => if y == 0 { (top: 0.9pt + tone, bottom: 0.5pt + tone) } else { none },
    fill: (x, y) => if y > 0 and calc.even(y) { luma(243) },
    table.header(..data.header.map(name => text(weight: "bold", name))),
    ..data.rows.flatten().map(cell => table.cell(breakable: false, cell)),
    table.hline(stroke: 0.5pt + tone),
  )
  // Each column gets what its figures, or its longest word, need. The rest goes to those with more to say.
  let longest(texts, weight) = calc.max(0pt, ..texts.dedup().sorted(key: one => -one.len())
    .slice(0, calc.min(4, texts.dedup().len())).map(one => measure(text(weight: weight, one)).width))
  let pad = 1.1em.to-absolute()
  let ends = range(data.header.len()).map(x => {
    let (name, cells) = (data.header.at(x), data.rows.map(row => row.at(x)))
    let whole = longest(cells, "regular")
    let word = calc.min(longest(name.split(regex("[ \n]")), "bold"), room.width / (if thai { 9 } else { 6 }))
    // A name such as weapons.Rifle.cost has no place to break.
    let names = cells.dedup().map(cell => cell.matches(long-name).map(one => one.text)).flatten()
    let least = calc.max(word, longest(names, "regular"), if data.numeric.at(x) { whole } else { calc.min(whole, room.width / 6) })
    (least + pad, calc.max(whole, longest((name,), "bold")) + pad)
  })
  let (least, most) = (ends.map(end => end.at(0)).sum(), ends.map(end => end.at(1)).sum())
  let widths = if most <= room.width {
    ends.map(end => end.at(1) + (room.width - most) / ends.len())
  } else if least < room.width {
    ends.map(end => end.at(0) + (end.at(1) - end.at(0)) * ((room.width - least) / (most - least)))
  } else { ends.map(end => end.at(0)) }
  let shrink = calc.min(1, room.width / least)
  set text(size: shrink * 1em)
  made(widths.map(width => width * shrink))
})

#let pointer(it, tone) = context {
  let target = label(it.to)
  link(target, text(fill: tone)[#it.text (#doc.page~#counter(page).at(target).first())])
}

#let finding(it, tone) = block(breakable: false, above: 1.35em, below: 1.35em, grid(
  columns: (1.7em, 1fr),
  text(weight: "bold", fill: tone, str(it.number)),
  {
    set par(spacing: if thai { 0.9em } else { 0.72em })
    par(text(weight: "bold", it.headline))
    par(it.detail)
    let (lead, cure) = it.cure
    if cure != "" { par(text(weight: "bold", fill: tone, lead) + " " + cure) }
    par(text(0.85em, if it.link != none { pointer(it.link, tone) + h(1.2em) } + text(fill: grey, it.note)))
  },
))

// In the largest print that fits one page.
#let fitted(body, largest) = layout(room => {
  let at(size) = block(width: room.width, text(size: size, body()))
  let (size, most) = (largest, room.height - 12pt)
  // The height goes with the size, or with its square where lines wrap. So this step is never too long.
  while size > 5pt {
    let tall = measure(at(size)).height
    if tall <= most { break }
    size = calc.min(size * calc.sqrt(most / tall), size - 0.4pt)
  }
  at(size)
})

#let render(blocks, tone) = for (at, it) in blocks.enumerate() {
  if it.kind == "title" {
    block(width: 100%, stroke: (bottom: 2pt + tone), inset: (bottom: 0.9em), below: 1.2em, {
      text(if it.text.clusters().len() > 60 { 1.6em } else { 2.6em }, weight: "bold", fill: tone, it.text)
      if it.subtitle != "" { block(above: 1.2em, text(1.15em, fill: grey, it.subtitle)) }
    })
  } else if it.kind == "heading" {
    if it.new_page { pagebreak(weak: true) }
    show heading: set text(size: (1.3em, 1.05em, 1.15em).at(it.level - 1), fill: if it.level == 2 { ink } else { tone })
    let made = heading(level: calc.min(it.level, 2), outlined: it.level < 3, bookmarked: true, it.text)
    if it.anchor == "" { made } else [#made#label(it.anchor)]
  } else if it.kind == "text" {
    if it.style == "answer" {
      block(width: 100%, sticky: true, stroke: (left: 2pt + tone), inset: (left: 0.8em, y: 0.3em), it.text)
    } else if it.style == "note" {
      block(sticky: tone == black, below: if tone == black { 0.7em } else { auto },
        text(0.85em, fill: if tone == black { ink } else { grey }, it.text))
    } else if it.style == "code" {
      block(width: 100%, fill: luma(243), inset: 0.8em, text(0.9em, it.text))
    } else {
      // A short text stays with whatever it introduces, but a run of paragraphs may break.
      let introduces = blocks.at(at + 1, default: it).at("style", default: "") != "plain"
      block(sticky: introduces and it.text.len() < 600, it.text)
    }
  } else if it.kind == "items" {
    list(spacing: 1em, marker: text(fill: tone, sym.bullet), ..it.items.map(((lead, rest)) => {
      if lead != "" { text(weight: "bold", lead) + " " }
      rest
    }))
  } else if it.kind == "listing" {
    set text(0.88em)
    block(width: 100%, fill: luma(243), inset: 0.9em, breakable: it.lines.map(line => line.text.split("\n").len()).sum() > 16, grid(
      columns: (auto, 1fr), column-gutter: 1.4em, row-gutter: 1em,
      ..it.lines.map(line => if line.text == "" {
        grid.cell(colspan: 2, inset: (top: 0.4em), text(weight: "bold", fill: tone, line.key))
      } else {
        let parts = line.text.split("\n").map(part => pad(left: 0.5em * (part.len() - part.trim(at: start).len()),
          par(hanging-indent: 2em, part.trim(at: start))))
        (pad(left: if line.is_inner { 1.2em } else { 0em }, text(weight: "bold", line.key)),
          { set block(spacing: if thai { 0.85em } else { 0.68em }); parts.join() })
      }).flatten(),
    ))
  } else if it.kind == "link" {
    block(pointer(it, tone))
  } else if it.kind == "finding" {
    finding(it, tone)
  } else if it.kind == "beside" {
    block(above: 1.2em, grid(columns: (1fr, 1fr), gutter: 1.8em, render(it.left, tone), render(it.right, tone)))
  } else if it.kind == "chart" {
    block(breakable: false, width: 100%, above: 1.2em, below: 1.4em, layout(room => {
      let picture(..size) = image(bytes(it.svg), format: "svg", alt: it.alt, ..size)
      let tall = measure(picture(width: room.width)).height
      if tall > 195mm { align(center, picture(height: 195mm)) } else { picture(width: 100%) }
      block(above: 0.6em, caption(it))
    }))
  } else if it.kind == "table" {
    block(breakable: it.grid.rows.len() > 16 or it.grid.rows.flatten().join("", default: "").len() > 1000, below: if tone == black { 1em } else { 1.4em }, {
      if it.caption != "" { block(sticky: true, below: 0.7em, caption(it) + if it.anchor != "" [#metadata(none)#label(it.anchor)]) }
      grid-of(it.grid, tone)
    })
  } else if it.kind == "contents" {
    show heading: set text(size: 1.3em, fill: tone)
    outline(title: it.title, depth: 2)
  } else if it.kind == "page" {
    if it.grey {
      // A sheet gives its room to the figures.
      set page(margin: (x: 16mm, top: 13mm, bottom: 16mm))
      show heading.where(level: 2): set block(above: 1em, below: 0.55em)
      fitted(() => render(it.blocks, black), 11.5pt)
    } else {
      pagebreak(weak: true)
      fitted(() => render(it.blocks, tone), 10pt)
      pagebreak(weak: true)
    }
  }
}

#render(doc.blocks, accent)
