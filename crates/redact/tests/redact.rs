//! What is taken out, what is left alone, and what holds for any text.

use std::borrow::Cow;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use reins_redact::{PLACEHOLDER, redact};
use serde_json::{Value, json};

/// Keys are put together at run time, so that secret scanners find none in this file.
fn key(prefix: &str, length: usize) -> String {
    prefix.chars().chain("a1B2c3D4e5".chars().cycle().take(length)).collect()
}

fn keys() -> Vec<String> {
    let prefixes = "sk- sk-proj- sk-ant-api03- sk-or-v1- sk_live_ rk_test_ whsec_ ghp_ gho_ github_pat_ glpat- xoxb- \
        xapp- AIza ya29. GOCSPX- npm_ hf_ gsk_ r8_ xai- pplx- nvapi- pypi-AgE dckr_pat_ hvs. 123456789:AA";
    let mut keys: Vec<_> = prefixes.split(' ').map(|prefix| key(prefix, 48)).collect();
    keys.extend([
        key("AKIA", 16).to_uppercase(),
        key("LTAI", 20),
        key("dop_v1_", 64).to_lowercase(),
        key("AGE-SECRET-KEY-1", 58).to_uppercase(),
        [key("SG.", 22), key("", 43)].join("."),
        [key("", 32).to_lowercase(), key("", 16)].join("."),
        [key("eyJ", 20), key("eyJ", 40), key("", 43)].join("."),
    ]);
    keys
}

fn fence(edge: &str, kind: &str) -> String {
    format!("-----{edge} {kind}PRIVATE KEY-----")
}

/// Checks the text as it is, in a JSON string, and in a JSON string inside another.
#[track_caller]
fn assert_redacts(text: &str, expected: &str) {
    let (mut text, mut expected) = (text.to_owned(), expected.to_owned());
    for _ in 0..3 {
        assert_eq!(redact(&text), expected);
        assert_eq!(redact(&expected), expected);
        [text, expected] = [text, expected].map(|text| json!({ "output": format!("$ ls\n{text}\n") }).to_string());
    }
}

/// Each line has its secrets between `«` and `»`.
#[track_caller]
fn assert_marked(lines: &str) {
    for line in lines.trim().lines().map(str::trim) {
        let parts = line.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(index, part)| if index % 2 == 1 { PLACEHOLDER } else { part }).collect();
        assert_redacts(&line.replace(['«', '»'], ""), &expected);
    }
}

#[test]
fn keys_are_known_by_their_prefix_wherever_they_stand() {
    for key in keys() {
        for around in ["@", "Invalid key: @, try again", "a\t@\nb", "密钥是@。", "f('@')", "\x1b[1;32m@\x1b[0m"] {
            assert_redacts(&around.replace('@', &key), &around.replace('@', PLACEHOLDER));
        }
    }
}

#[test]
fn variables_and_options() {
    assert_marked(
        r#"
        OPENAI_API_KEY=«dummy»
        export DB_PASSWORD=«p@ss;w&rd(1)» && make
        PGPASSWORD=«swordfish» psql -h db
        DB_PASS=«x9» MYSQL_PWD=«root» PWD=/home/me
        GITHUB_TOKEN="«two words»" OTHER="kept"
        CLIENT_SECRET='«my secret»'
        AWS_SECRET_ACCESS_KEY=«wJal/rXUt+nFEMI»
        SECRET_KEY_BASE=«0f3a9c»
        API_KEY_2=«second»
        MAPS_KEY=«9f8e7d6c5b4a39281706»
        HEROKU_API_KEY=«123e4567-e89b-12d3-a456-426614174000»
        DB_PASSWORD=«密码很长»
        $env:API_TOKEN = "«abcdefghij»"
        tool --password=«swordfish» --api-key «a1b2c3d4e5» --verbose
        //registry.example.org/:_authToken=«a1b2c3d4e5f6»
        Server=db;User Id=sa;Password=«swordfish»;Encrypt=true
        "#,
    );
}

#[test]
fn fields_in_configuration_and_code() {
    assert_marked(
        r#"
        {"user":"me","password":"«swordfish»","port":5432}
        {"password": "«a\"b\\c»", "next": "kept"}
        {"apiKey": "«abcdefghijkl»", "refresh_token": "«1//0a1b2c3d4»"}
        {'client_secret': '«abc def»'}
        password: «swordfish»
        POSTGRES_PASSWORD: «example»
        aws_secret_access_key = «a1b2c3d4e5/f6g7+h8»
        connect(user="me", password="«hunter2»")
        const API_KEY: &str = "«a1b2c3d4e5»";
        os.environ["API_TOKEN"] = "«a1b2c3d4e5»"
        level=info password=«hunter2» user=me
        "#,
    );
}

#[test]
fn urls_and_headers() {
    assert_marked(
        r#"
        postgres://me:«swordfish»@db:5432/app
        redis://:«p@ss:word»@cache/0 and mail me@example.org
        https:\/\/me:«swordfish»@example.org\/
        https://example.org/a?access_token=«abc»&page=2&sig=«x%2By»
        https://hooks.slack.com/services/«T0000/B0000/aaaabbbbcccc»
        curl -s -u me:«swordfish» https://example.org
        Authorization: Bearer «dummy»
        proxy-authorization: Basic «bWU6cHc=»
        Authorization: «a1b2c3d4e5f6»
        curl -H "Authorization: token «abc»" -H 'x-api-key: «a1b2c3d4e5»' url
        {"Authorization": "Bearer «abc»", "Accept": "*/*"}
        Cookie: «session=abc; theme=dark»
        sent Bearer «a1b2c3d4e5f6g7h8» twice
        "#,
    );
}

#[test]
fn values_that_stand_apart_from_their_names() {
    assert_marked(
        r#"
        DB_PASSWORD: ${DB_PASSWORD:-«hunter2»} and ${API_TOKEN:-} and ${CACHE_KEY:-none}
        <password>«swordfish»</password> <apiKey>«k9Xw2Lq7Vb4»</apiKey> <key>CFBundleName</key> <token>${TOKEN}</token>
        define('DB_PASSWORD', '«sword fish»'); os.getenv("API_KEY", "«k9Xw2Lq7Vb4»"); os.getenv("API_KEY", "")
        ENV API_TOKEN «k9Xw2Lq7Vb4»
        setx OPENAI_API_KEY "«k9Xw2Lq7Vb4»"
        aws configure set aws_secret_access_key «wJal9XUtnF/K7MDENG» && aws configure set region eu-west-1
        client-key-data: «LS0tLS1CRUdJTiBSU0EgUFJJVkFURQ==»
        git clone https://«0123456789abcdef0123456789abcdef01234567»@example.com/x
        mysql -u root -p«hunter2» shop; mysql -u root -p shop; mysqldump --port=3306 shop; sshpass -p '«hunter2»' ssh a
        find . -name mysql -prune -o -print; docker run --name mysql -p3306:3306
        密码: string，密码：bcrypt 加密存储
        machine example.com login me password «hunter2»
        数据库密码：«Hunter2!»，请输入密码：
        "#,
    );
    let pair = |value| format!("- name: DB_PASSWORD\n  value: \"{value}\"\n- name: MODE\n  value: quick");
    assert_redacts(&pair("hunter2"), &pair(PLACEHOLDER));
}

#[test]
fn private_keys_whole_cut_short_or_quoted_line_by_line() {
    let line = key("MII/+", 59);
    for kind in ["", "RSA ", "OPENSSH ", "ENCRYPTED "] {
        let (begin, end) = (fence("BEGIN", kind), fence("END", kind));
        for (text, expected) in [
            (format!("{line}\n{line}\nAbcd\n{end}\nafter"), format!("@\n{end}\nafter")),
            (format!("Proc-Type: 4,ENCRYPTED\r\n\r\n{line}\r\n{end}"), format!("@\r\n{end}")),
            (format!("{line}\n{line}\n(output cut)"), "@\n@\n(output cut)".into()),
            (format!("  2→{line}\n  3→Ab==\n  4→{end}"), format!("  2→@\n  3→@\n  4→{end}")),
            (format!("\" +\n\"{line}\" +\n\"{end}\""), format!("\" +\n\"@\" +\n\"{end}\"")),
        ] {
            assert_redacts(&format!("{begin}\n{text}"), &format!("{begin}\n{}", expected.replace('@', PLACEHOLDER)));
        }
    }
}

#[test]
fn hashes_ids_prose_and_code_are_left_alone() {
    assert_marked(
        r#"
        commit 9fceb02d0ae598e95dc970b74767f19372d61af8 (HEAD -> main)
        GIT_COMMIT=9fceb02d0ae598e95dc970b74767f19372d61af8 SESSION_ID=123e4567-e89b-12d3-a456-426614174000
        "integrity": "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg=="
        {"input_tokens":1200,"max_tokens":4096,"token":12345678,"password":null,"key":"a1b2c3d4e5f6a7b8c9"}
        {"nextPageToken":"a1b2c3d4e5","public_key":"a1b2c3d4e5","token":"identifier","apiKey":"OPENAI_API_KEY"}
        {"password":"Password","confirmPassword":"Repeat your password","secret":"密钥"}
        ["token=",12345678,"password:","x"]
        MAX_TOKENS=4096 TOKEN_FILE=/run/token CACHE_KEY=v2-linux USE_AUTH=true OLDPWD=/tmp PASS=12 API_KEY=
        API_KEY=$OPENAI_KEY TOKEN=${TOKEN:-} SECRET=$(cat file) PASSWORD=<your password> API_KEY="" B="x"
        GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
        API_KEY=os.getenv("API_KEY")
        const API_KEY = process.env.API_KEY;
        const STORAGE_KEY = "reins.panes.v1";
        CLIENT_AUTH = "1.3.6.1.5.5.7.3.2"
        let token = lexer.next_token()?;
        let secret = sha256(input);
        if token == other || password != confirmation {
        pub password: Option<String>,
        password: string
        password: SecretString,
        password = new_password
        self.password = password
        fn sign(private_key: Ed25519PrivateKey, token: u32, secret: &[u8; 32]) -> Token::Ident
        login(user=user, password=password, token=token2)
        password = input("Password: ") + "x"
        headers = { Authorization: `Bearer ${token}` }
        .header("Authorization", format!("Bearer {token}"))
        Authorization: Bearer <token>
        const cookie = request.headers.cookie ?? "a=b";
        Unexpected token: identifier. The bearer of this password is authorized; use --token instead.
        class="sk-fading-circle-spinner-large" task-1234567890abcdefghijklmnop
        https://example.org:8080/a@b ssh://git@example.org:22/x git@example.org:me/x.git http://[::1]:80/
        postgres://me:${PASSWORD}@db/app
        C:\Users\me\token\new.txt
        "#,
    );
    let code = format!("pem.starts_with(\"{}\") && pem.ends_with(\"{}\")", fence("BEGIN", ""), fence("END", ""));
    assert!(matches!(redact(&code), Cow::Borrowed(_)));
}

/// In quadratic time, any of these would outlast the test runner's limit.
#[test]
fn repetition_takes_linear_time() {
    let begin = fence("BEGIN", "");
    for piece in ["token=", "key", "secret=\"", "token ", "\\", "://a:", "eyJaaaaaaaaa-", "cookie: ", "\x1b[1", &begin]
    {
        let redacted = redact(&piece.repeat(200_000 / piece.len())).into_owned();
        assert_eq!(redact(&redacted), redacted);
    }
}

/// Text that is dense in the pieces that the rules look for.
fn tricky_text() -> impl Strategy<Value = String> {
    let pieces = "API_KEY|password|token|--secret|Authorization|Cookie|Bearer |curl -u a:|=|=|:|: | = |\"|\"|'|\\|\\\"|\n|\t| \
        |,|]|}|&|/|u|n|https://me:|@|$|hunter2|a1b2c3d4e5|[redacted]|é|密|\x1b[0m|\x01|\x02";
    let mut pieces: Vec<_> = pieces.split('|').map(String::from).collect();
    pieces.extend([key("sk-", 24), key("AKIA", 16).to_uppercase(), key("", 64), fence("BEGIN", ""), fence("END", "")]);
    prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_second_redaction_changes_nothing(text in tricky_text()) {
        let once = redact(&text);
        prop_assert_eq!(&redact(&once), &once);
    }

    #[test]
    fn json_stays_valid_and_keeps_its_shape(a in tricky_text(), b in tricky_text(), c in tricky_text()) {
        let value = json!([&a, 12345678, { &b: &c }, { &c: 12345678 }, json!({ &a: &b }).to_string(), null]);
        for text in [value.to_string(), format!("{value:#}")] {
            let parsed: Value = serde_json::from_str(&redact(&text))?;
            prop_assert_eq!(parsed.as_array().map(Vec::len), Some(6));
        }
    }

    #[test]
    fn no_surroundings_hide_a_key(before in tricky_text(), after in tricky_text(), key in prop::sample::select(keys())) {
        let text = format!("{before} {key} {after}");
        prop_assert!(redact(&text).matches(&key).count() <= before.matches(&key).count() + after.matches(&key).count());
    }
}
