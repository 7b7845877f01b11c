//! Answers the gateway's challenge. It grants no rights to a client with no device key, but on loopback any key will do.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const PROTOCOL: u32 = 4;
const CLIENT: &str = "gateway-client";
const SCOPES: [&str; 5] =
    ["operator.admin", "operator.read", "operator.write", "operator.approvals", "operator.questions"];

/// The parameters of `connect`.
pub fn connect(token: &str, challenge: &Value) -> Value {
    // It lives as long as the token does, and is as secret.
    let key = SigningKey::from_bytes(&blake3::derive_key("reins openclaw device key", token.as_bytes()));
    let public = key.verifying_key().to_bytes();
    let id: String = Sha256::digest(public).iter().map(|byte| format!("{byte:02x}")).collect();
    let (nonce, time) = (challenge["nonce"].as_str().unwrap_or_default(), &challenge["ts"]);
    let (scopes, platform) = (SCOPES.join(","), std::env::consts::OS);
    let claim = format!("v3|{id}|{CLIENT}|ui|operator|{scopes}|{time}|{token}|{nonce}|{platform}|");
    json!({
        "minProtocol": PROTOCOL,
        "maxProtocol": PROTOCOL,
        "role": "operator",
        "scopes": SCOPES,
        "caps": ["tool-events", "approvals", "exec-approvals"],
        "client": {"id": CLIENT, "version": env!("CARGO_PKG_VERSION"), "platform": platform, "mode": "ui"},
        "auth": {"token": token},
        "device": {
            "id": id,
            "publicKey": URL_SAFE_NO_PAD.encode(public),
            "signature": URL_SAFE_NO_PAD.encode(key.sign(claim.as_bytes()).to_bytes()),
            "signedAt": time,
            "nonce": nonce,
        },
    })
}
