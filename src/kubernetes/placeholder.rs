//! Values that a script or a template engine fills in later.

/// Whether a value that should be an address, a mode or a version is still a placeholder.
pub fn is_placeholder(value: &str) -> bool {
    if value.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.')) {
        return false;
    }
    let encloses = |open: &str, close: &str| {
        value.split_once(open).is_some_and(|(_, rest)| rest.contains(close))
    };
    value.contains('$')
        || [("{", "}"), ("<", ">"), ("__", "__"), ("%", "%"), ("@", "@"), ("((", "))")]
            .iter()
            .any(|(open, close)| encloses(open, close))
        || value.split('/').any(is_variable_name)
}

/// `NODE_IP`, or the `X` of `10.0.X.X`.
fn is_variable_name(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_uppercase())
        && text.bytes().all(|byte| {
            byte.is_ascii_uppercase() || byte.is_ascii_digit() || b"_-.".contains(&byte)
        })
        && !text.starts_with("0X")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_bad_values() {
        for value in [
            "${IP}",
            "$IP",
            "$(IP)",
            "<ip>",
            "__ip__",
            "NODE_IP",
            "{{ ip }}",
            "POD_CIDR/24",
            "10.0.0.${N}",
            "10.0.0.0/MASK",
        ] {
            assert!(is_placeholder(value), "{value}");
        }
        for value in
            ["", "010.0.0.1", "2001:DB8::1", "FE80::1%ETH0", "0X1.2.3.4", "localhost", "1.2.3"]
        {
            assert!(!is_placeholder(value), "{value}");
        }
    }
}
