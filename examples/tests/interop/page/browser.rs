//! Chromium, driven through its debugging pipe with real key and mouse events.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3 and answers on 4. `timeout` ends one that hangs.
const LAUNCH: &str = r#"exec timeout 300 chromium "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync";

/// Takes away what a browser three years old lacks.
const AGE: &str = "
    delete Map.groupBy, delete Object.groupBy, delete Promise.withResolvers, delete RegExp.escape;
    for (const name of ['toSorted', 'toReversed', 'toSpliced', 'with']) delete Array.prototype[name];
    for (const name of ['union', 'intersection', 'difference']) delete Set.prototype[name];
    for (const name of Object.getOwnPropertyNames(Iterator.prototype)) delete Iterator.prototype[name];";

pub(super) struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    _profile: TempDir,
}

impl Browser {
    /// Shows a local file in a window of this size. An exception in the page fails the test.
    pub(super) fn open(page: &Path, width: u32, height: u32) -> Self {
        let profile = TempDir::new().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, "sh"])
            .args(FLAGS.split_whitespace())
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", size);
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.call("Runtime.enable", json!({}));
        browser.call("Page.enable", json!({}));
        browser.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": AGE}));
        browser.go(page);
        browser
    }

    pub(super) fn go(&mut self, page: &Path) {
        self.load("Page.navigate", json!({"url": format!("file://{}", page.display())}));
    }

    pub(super) fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    /// Waits until another document has taken the place of this one.
    fn load(&mut self, method: &str, params: Value) {
        self.eval("window.isOld = true");
        self.call(method, params);
        while self.eval("!window.isOld && document.readyState") != "complete" {}
    }

    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        let sent =
            self.process.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes());
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert!(
                sent.is_ok() && bytes.pop().is_some(),
                "no answer from chromium; see .ci/packages"
            );
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            let failures = [
                &reply["error"],
                &reply["params"]["exceptionDetails"],
                &reply["result"]["exceptionDetails"],
            ];
            assert!(failures.iter().all(|failure| failure.is_null()), "{request}: {reply:#}");
            if reply["id"] == 1 {
                return reply["result"].take();
            }
        }
    }

    pub(super) fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", params)["result"]["value"].take()
    }

    /// The value of `expression` for each element `it` that `selector` finds.
    pub(super) fn each(&mut self, selector: &str, expression: &str) -> Vec<Value> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        serde_json::from_value(self.eval(&format!("{all}.map((it) => {expression})"))).unwrap()
    }

    /// What each element reads, with its white space as single spaces.
    pub(super) fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.each(selector, r"it.innerText.trim().replace(/\s+/g, ' ')");
        serde_json::from_value(texts.into()).unwrap()
    }

    /// Whether there are such elements, each whole in the window, with nothing over its middle.
    pub(super) fn shows(&mut self, selector: &str) -> bool {
        let test = "{ const { x, y, right, bottom } = it.getBoundingClientRect();
            return x >= 0 && y >= 0 && right <= innerWidth && bottom <= innerHeight
                && it.contains(document.elementFromPoint((x + right) / 2, (y + bottom) / 2)) }";
        let shown = self.each(selector, test);
        !shown.is_empty() && shown.iter().all(|shown| shown == true)
    }

    pub(super) fn click(&mut self, selector: &str) {
        let middle = self.eval(&format!(
            "{{ const it = document.querySelector({}); it.scrollIntoView({{ block: 'center' }});
                const {{ x, y, right, bottom }} = it.getBoundingClientRect();
                [(x + right) / 2, (y + bottom) / 2] }}",
            json!(selector)
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (&middle[0], &middle[1]);
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Presses keys, as `Tab Enter Control+a`.
    pub(super) fn press(&mut self, keys: &str) {
        for chord in keys.split(' ') {
            let key = chord.trim_start_matches("Control+");
            let (code, text) = match key {
                "Tab" => (9, ""),
                "Enter" => (13, "\r"),
                "Escape" => (27, ""),
                _ if key != chord => (key.as_bytes()[0].to_ascii_uppercase(), ""),
                _ => (0, if key.len() == 1 { key } else { "" }),
            };
            for kind in ["keyDown", "keyUp"] {
                let modifiers = if key == chord { 0 } else { 2 };
                let event = json!({
                    "type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code,
                    "modifiers": modifiers,
                });
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }

    pub(super) fn write(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// What pasting into a text box gives.
    pub(super) fn paste(&mut self) -> String {
        self.eval("document.body.appendChild(document.createElement('textarea')).focus()");
        self.press("Control+v");
        let text = self.eval("{ const box = document.activeElement; box.remove(); box.value }");
        text.as_str().unwrap().to_owned()
    }

    /// The text of a printout on A4, with its white space as single spaces.
    pub(super) fn print(&mut self) -> String {
        let pdf = self.call("Page.printToPDF", json!({"paperWidth": 8.27, "paperHeight": 11.69}));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, pdf["data"].as_str().unwrap()).unwrap();
        let read = r#"base64 -d "$0" | pdftotext -raw - -"#;
        let text = Command::new("sh").args(["-c", read]).arg(file.path()).output().unwrap();
        assert!(text.status.success(), "{text:?}; see .ci/packages");
        String::from_utf8_lossy(&text.stdout).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl Drop for Browser {
    /// Waiting closes the pipe, at which Chromium ends.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
