//! Cuts an XMP packet down to the properties that may be passed on.

use std::fmt::Write;

use roxmltree::{Document, Node};

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";

/// Namespaces, and which of their properties. No names means all, and a name also stands for those
/// that start with it.
type Properties = [(&'static str, &'static [&'static str])];

const DESCRIPTIVE: &Properties = &[
    (
        "http://purl.org/dc/elements/1.1/",
        &["creator", "contributor", "publisher", "rights", "title", "description", "subject", "date"],
    ),
    ("http://ns.adobe.com/xap/1.0/", &["CreateDate", "ModifyDate", "CreatorTool", "Rating", "Label"]),
    ("http://ns.adobe.com/xap/1.0/rights/", &[]),
    ("http://creativecommons.org/ns#", &[]),
    ("http://ns.useplus.org/ldf/xmp/1.0/", &[]),
    (
        "http://ns.adobe.com/photoshop/1.0/",
        &["DateCreated", "Credit", "Source", "Headline", "AuthorsPosition", "CaptionWriter", "Instructions"],
    ),
    ("http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/", &["AltText"]),
    ("http://iptc.org/std/Iptc4xmpExt/2008-02-29/", &["DigitalSourceType"]),
    ("http://ns.adobe.com/tiff/1.0/", &["Make", "Model", "Artist", "Copyright", "DateTime", "ImageDescription"]),
    ("http://ns.adobe.com/exif/1.0/", &["DateTime", "Exposure", "FNumber", "FocalLength", "ISO"]),
    ("http://ns.adobe.com/exif/1.0/aux/", &["Lens"]),
    ("http://cipa.jp/exif/1.0/", &["Lens", "PhotographicSensitivity"]),
];

/// The creator's contact details count too, as they hold an address.
const LOCATION: &Properties = &[
    ("http://purl.org/dc/elements/1.1/", &["coverage"]),
    ("http://ns.adobe.com/exif/1.0/", &["GPS"]),
    ("http://ns.adobe.com/photoshop/1.0/", &["City", "State", "Country"]),
    ("http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/", &["Location", "CountryCode", "CreatorContactInfo"]),
    ("http://iptc.org/std/Iptc4xmpExt/2008-02-29/", &["Location"]),
];

/// `None` if nothing is left, or if the packet cannot be read and so cannot be vouched for.
pub(super) fn filtered(packet: &str, keep_location: bool) -> Option<String> {
    let packet = packet.trim_end_matches('\0');
    let document = Document::parse(packet).ok()?;
    let is_kept = |namespace: Option<&str>, name: &str| {
        let mut allowed = DESCRIPTIVE.iter().chain(LOCATION.iter().filter(|_| keep_location));
        allowed.any(|(uri, names)| {
            Some(*uri) == namespace && (names.is_empty() || names.iter().any(|start| name.starts_with(start)))
        })
    };
    let rdf = document.descendants().find(|node| node.has_tag_name((RDF, "RDF")))?;
    let descriptions: String =
        rdf.children().filter(Node::is_element).filter_map(|node| description(packet, node, &is_kept)).collect();
    (!descriptions.is_empty()).then(|| {
        format!(
            "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?><x:xmpmeta xmlns:x=\"adobe:ns:meta/\">\
             <rdf:RDF xmlns:rdf=\"{RDF}\">{descriptions}</rdf:RDF></x:xmpmeta><?xpacket end=\"w\"?>"
        )
    })
}

/// Properties are copied as they were written, under the namespaces that they use.
fn description(packet: &str, node: Node, is_kept: &dyn Fn(Option<&str>, &str) -> bool) -> Option<String> {
    let attributes = node.attributes().filter(|attribute| is_kept(attribute.namespace(), attribute.name()));
    let attributes: String = attributes.flat_map(|attribute| [" ", &packet[attribute.range()]]).collect();
    let children = node
        .children()
        .filter(|child| child.is_element() && is_kept(child.tag_name().namespace(), child.tag_name().name()));
    let children: String = children.map(|child| &packet[child.range()]).collect();
    if attributes.is_empty() && children.is_empty() {
        return None;
    }
    let mut text = String::from("<rdf:Description rdf:about=\"\"");
    for (prefix, uri) in node.namespaces().filter_map(|namespace| Some((namespace.name()?, namespace.uri()))) {
        if prefix != "rdf" && [&attributes, &children].iter().any(|kept| kept.contains(&format!("{prefix}:"))) {
            write!(text, " xmlns:{prefix}=\"{}\"", uri.replace('&', "&amp;").replace('"', "&quot;")).ok()?;
        }
    }
    Some(format!("{text}{attributes}>{children}</rdf:Description>"))
}
