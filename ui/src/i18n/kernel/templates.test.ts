import { expect, test } from "vitest";
import { translator } from "./templates";

const translate = translator({
  "Could not {0}: {1}": "无法{0:phrase}：{1:phrase}",
  "Could not {0}: the disk is full": "无法{0:phrase}：磁盘已满",
  "{0}: {1}": "{0}：{1:phrase}",
  "read {0}": "读取 {0}",
  "Permission denied (os error {0})": "没有权限（系统错误 {0}）",
  "There is no {0} in {1}": "{1} 中没有 {0}",
  "The name is empty": "名称为空",
  "is not an image": "不是图片",
  "Give it a name.": "请为它命名。",
  "Free some space. Nothing is lost.": "请释放一些空间。内容没有丢失。",
  "The script failed:\n{0}": "脚本失败：\n{0}",
});

test.each(["$&", "$1 $$", "{0}", "{1:phrase}", "read me.txt", "The name is empty", "我的 文件", ""])(
  "the value %j stays as it is",
  (value) => expect(translate(`There is no ${value} in a`)).toBe(`a 中没有 ${value}`),
);

test("a phrase is translated in turn, and its values are not", () => {
  expect(translate("a.md: Could not read read me.txt: Permission denied (os error 13)")).toBe(
    "a.md：无法读取 read me.txt：没有权限（系统错误 13）",
  );
  expect(translate("Could not read a: fatal, says git")).toBe("无法读取 a：fatal, says git");
});

test("of two templates that fit, the one that says more is used", () => {
  expect(translate("Could not read a: the disk is full")).toBe("无法读取 a：磁盘已满");
});

test("a message that was joined to its hint is taken apart", () => {
  expect(translate("The name is empty. Give it a name.")).toBe("名称为空。请为它命名。");
  expect(translate("There is no a in b. Free some space. Nothing is lost.")).toBe(
    "b 中没有 a。请释放一些空间。内容没有丢失。",
  );
  expect(translate("Git said no. Give it a name.")).toBe("Git said no。请为它命名。");
});

test.each(["", "Something else.", "fatal: not a repository", "one\ntwo", "constructor", "__proto__", "a: toString"])(
  "no template fits %j",
  (text) => expect(translate(text)).toBeNull(),
);

test("a template of a word or two takes a name or a path, but not another program's sentence", () => {
  expect(translate("read the manual first")).toBeNull();
  expect(translate("Could not resolve host: a.example")).toBeNull();
  expect(translate("read /home/my old notes")).toBe("读取 /home/my old notes");
  expect(translate("read C:\\my old notes")).toBe("读取 C:\\my old notes");
});

test("a name may come before a phrase", () => {
  expect(translate("Screen Shot 2.png is not an image")).toBe("Screen Shot 2.png 不是图片");
  expect(translate("The upload is not an image")).toBeNull();
});

test("several lines are one message if a template has them, and otherwise one each", () => {
  expect(translate("The script failed:\nread a\nread b")).toBe("脚本失败：\nread a\nread b");
  expect(translate("The name is empty\nunknown\n\nGive it a name.\n")).toBe("名称为空\nunknown\n\n请为它命名。\n");
});

test("of a megabyte, only the first lines that are short are looked at, and nothing is lost", () => {
  const [lines, line] = ["The name is empty\n".repeat(60_000), "a: ".repeat(350_000)];
  expect(translate(lines) === "名称为空\n".repeat(100) + "The name is empty\n".repeat(59_900)).toBe(true);
  expect(translate(`The name is empty\n${line}`) === `名称为空\n${line}`).toBe(true);
  expect(translate(`Could not read ${line}`)).toBeNull();
});

test("phrases are followed only so deep", () => {
  expect(translate(`${"a: ".repeat(4)}The name is empty`)).toBe("a：a：a：a：名称为空");
  expect(translate(`${"a: ".repeat(3000)}The name is empty`)).toBeNull();
});
