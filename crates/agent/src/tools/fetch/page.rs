//! The body of a response, as text.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};
use html2text::RcDom;

use crate::tools::call::Budget;
use crate::tools::disk::is_binary;

/// Wide enough that a paragraph is one line.
const WIDTH: usize = 10_000;
/// The renderer's tree is dropped by recursion, so a deeper page could overflow the stack.
const MAX_DEPTH: usize = 256;
/// As far as a browser looks for `<meta charset>`.
const SNIFFED_BYTES: usize = 1024;
const BINARY_TYPES: [&str; 5] = ["image/", "audio/", "video/", "font/", "application/pdf"];

/// `content_type` is in lower case, and empty if the server gave none.
pub fn to_text(body: &[u8], content_type: &str, budget: &Budget) -> Result<String, String> {
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    let declared = charset_in(content_type);
    let is_wide = declared.is_some_and(|encoding| !encoding.is_ascii_compatible());
    let is_media = BINARY_TYPES.iter().any(|kind| media_type.starts_with(kind)) && !media_type.ends_with("+xml");
    if is_media || (is_binary(body) && !is_wide) {
        let kind = if media_type.is_empty() { "no stated type" } else { media_type };
        return Err(format!("This is binary data ({kind}), not text. If you need it, download it with a command."));
    }
    let start = String::from_utf8_lossy(&body[..body.len().min(SNIFFED_BYTES)]).to_ascii_lowercase();
    let is_html = media_type.contains("html") || (media_type.is_empty() && start.contains("<html"));
    // A page that could be read as ASCII to find its charset is not UTF-16, whatever it says.
    let in_page = charset_in(&start).filter(|_| is_html).map(Encoding::output_encoding);
    let text = declared.or(in_page).unwrap_or(UTF_8).decode(body).0;
    if is_html { render(&text, budget) } else { Ok(text.into_owned()) }
}

fn charset_in(text: &str) -> Option<&'static Encoding> {
    let value = text.split_once("charset=")?.1.trim_start_matches(['"', '\'', ' ']);
    Encoding::for_label_no_replacement(value.split(['"', '\'', ' ', ';', '/', '>']).next()?.as_bytes())
}

fn render(html: &str, budget: &Budget) -> Result<String, String> {
    let failed = |error: html2text::Error| format!("The page could not be turned into text: {error}.");
    // Tables come a cell at a time: laid out, they are mostly padding.
    let config = html2text::config::plain().raw_mode(true).allow_width_overflow().no_link_wrapping();
    let document = config.parse_html(Budgeted { rest: html.as_bytes(), budget }).map_err(|error| match error {
        _ if budget.is_spent() => "The page took too long to read, perhaps since it is nested very deep.".to_owned(),
        error => failed(error),
    })?;
    if is_too_deep(&document) {
        return Err(format!("The page's elements are nested more than {MAX_DEPTH} deep, so it was not read."));
    }
    config.render_to_string(config.dom_to_render_tree(&document).map_err(failed)?, WIDTH).map_err(failed)
}

fn is_too_deep(document: &RcDom) -> bool {
    let mut level = vec![document.document.clone()];
    for _ in 0..=MAX_DEPTH {
        level = level.iter().flat_map(|node| node.children.borrow().clone()).collect();
    }
    !level.is_empty()
}

/// Parsing takes time in the square of a page's depth, and can be stopped only through its input.
struct Budgeted<'a> {
    rest: &'a [u8],
    budget: &'a Budget,
}

impl Read for Budgeted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.budget.is_spent() { Err(io::ErrorKind::TimedOut.into()) } else { self.rest.read(buffer) }
    }
}
