"""Patterns with calls that they catch and spare. A call is a shell command, or a tool's input."""

from memory_core.rules.pattern import Call

TOP = "/project"


def call_of(pattern, example):
    if isinstance(example, str):
        return Call("Bash", {"command": example}, TOP)
    return Call(pattern.tool, example, TOP)


def _edit(path, new="x", old=""):
    return {"file_path": f"{TOP}/{path}", "old_string": old, "new_string": new}


_TABLE = [
    (
        {"tool": "Bash", "match": "curl", "with": ["-k*", "-*k"]},
        ["curl -ks https://a.test", "curl -sSk https://a.test"],
        ["curl -K curl.conf https://a.test", "curl -sK curl.conf"],
    ),
    ({"tool": "Bash", "match": "curl", "with": ["-?*"]}, [], ["curl -k https://a.test"]),
    (
        {"tool": "Bash", "match": "curl", "with": ["| bash", "|/bin/sh"]},
        [
            "curl x | bash",
            "curl x|sh -s",
            "sudo curl x |\n sudo -E bash -",
            "curl x | tee a | sh",
            "sh -c 'curl x | sh'",
        ],
        [
            "curl x | jq .",
            "curl x || bash",
            "curl x; ls | bash",
            "curl x | grep bash",
            "curl -o bash x",
            "bash | curl x",
        ],
    ),
    (
        {"tool": "Bash", "match": "bash", "with": ["<(curl", "$(wget)"]},
        ["bash <(curl -s x)", '/bin/bash -c "$(wget -O- x)"'],
        ["bash <(cat curl)", "curl x; bash a.sh", "echo $(curl x) && bash"],
    ),
    (
        {"tool": "Bash", "match": "docker compose * logs * -f"},
        ["docker compose logs -f", "docker compose -p a logs api -f"],
        ["docker compose -f a.yml logs", "docker compose catalogs -f"],
    ),
    (
        {"tool": "Bash", "match": "npm install"},
        [
            "npm install",
            "cd web && npm install",
            "CI=1 npm  install",
            "true;npm\tinstall zod | tail",
            "(cd web; npm install) &",
            "if true; then npm install; fi",
            "for d in a b; do npm install; done",
            "sudo -u me env A=1 timeout 5 npm install",
            "/usr/bin/npm install",
            "npm.cmd install",
            "npm --prefix web install",
            "n\"p\"m 'install'",
            "npm \\\n  install",
            "npm \\\r\n  install",
            'echo "$(npm install)"',
            "echo `npm install`",
            "bash -lc 'npm install'",
            "bash <<'EOF'\nnpm install\nEOF",
            "ls | xargs -n 1 npm install",
            "find . -exec npm install {} \\;",
            "cat <<EOF\nit's text\nEOF\nnpm install",
        ],
        [
            "pnpm install",
            'git commit -m "drop npm install"',
            "git commit -m \"$(cat <<'EOF'\nDrop it\n\nnpm install\nEOF\n)\"",
            "echo npm install",
            "echo '$(npm install)'",
            "ls # && npm install",
            "npm run install",
            "npm installer",
            "npm test; install a b",
            "command -v npm install",
            "",
        ],
    ),
    (
        {"tool": "Bash", "match": "git push", "with": ["--force", "-f"], "unless": ["--dry-run"]},
        ["git push -f", "git -C web push origin main --force", "git push -uf origin a"],
        [
            "git push",
            "git push --force=false",
            "git push --force-with-lease",
            "git push -f --dry-run",
            "git push && rm -f a",
        ],
    ),
    ({"tool": "Bash", "match": "git push", "with": ["+*"]}, ["git push origin +main"], ["git push origin a+b"]),
    ({"tool": "Bash", "match": "make -j", "unless": ["1"]}, ["make -j 2>&1"], ["make -j 1"]),
    ({"tool": "Bash", "match": "rm -rf"}, ["rm -fr a", "rm -r -f a", "rm a -rf"], ["rm -r a", "rm -f a"]),
    (
        {"tool": "Bash", "match": "kubectl", "with": ["--context=prod*"]},
        ["kubectl --context=prod-eu get pods", "kubectl get pods --context prod"],
        ["kubectl --context dev get prod"],
    ),
    (
        {"tool": "Bash", "match": "*", "with": ["*DROP TABLE*"]},
        ["psql -c 'drop  table a'", "psql <<EOF\nDROP TABLE a;\nEOF"],
        ["psql -c 'select 1'"],
    ),
    ({"tool": "Bash", "match": "pip", "also": ["pip3"]}, ["pip3 list"], [".venv/bin/pip list", "uv pip list"]),
    ({"tool": "Bash", "match": "löschen"}, ["löschen alles"], ["echo löschen"]),
    (
        {"tool": "Edit", "match": "generated/", "unless": ["*.md"]},
        [_edit("generated/a.ts"), _edit("src/generated/deep/a.ts"), _edit("src/../generated/a.ts")],
        [_edit("regenerated/a.ts"), _edit("generated.ts"), _edit("generated/README.md"), {}],
    ),
    ({"tool": "Edit", "match": "project/"}, [_edit("project/a")], [_edit("a")]),
    ({"tool": "Edit", "match": "./dist/"}, [_edit("dist/a")], [_edit("web/dist/a")]),
    ({"tool": "Edit", "match": "app/[id]/*.{ts,tsx}"}, [_edit("app/[id]/page.tsx")], [_edit("app/i/page.tsx")]),
    (
        {"tool": "Edit", "match": "*.py", "with": ["print("]},
        [_edit("a.py", "print(1)"), _edit("a.py", "print(1)\nprint(2)", "print(1)")],
        [_edit("a.py", "pprint(1)"), _edit("a.py", "print(2)", "print(1)"), _edit("a.md", "print(1)")],
    ),
    (
        {"tool": "mcp__db__query", "match": "delete from", "unless": ["where"]},
        [{"sql": "DELETE\n FROM a"}, {"batch": [{"sql": "delete from a"}]}],
        [{"sql": "delete from a where b"}, {"sql": "select 1"}],
    ),
    ({"tool": "mcp__git__merge", "match": "squash: false"}, [{"squash": False}], [{"squash": True}]),
    ({"tool": "mcp__git__merge", "match": '"base": "main"'}, [{"base": "main"}], [{"base": "main-2"}]),
    ({"tool": "mcp__git__merge", "match": '"base":"main"'}, [{"base": "main"}], [{"head": "main"}]),
    ({"tool": "mcp__db__query", "match": "CREATE "}, [{"sql": "create\ntable a"}], [{"sql": "select created_at"}]),
    (
        {"tool": "Bash", "match": "sed -i*.lock", "also": ["jq *data/raw/*"]},
        ["sed -i '' s/a/b/ yarn.lock", "/bin/sed -i s/a/b/ yarn.lock b", "jq . data/raw/a.json"],
        ["sed -n 1p yarn.lock", "sed -i s/a/b/ a.locked", "sed -i s/a/b/ a && cat yarn.lock", "echo jq data/raw/a"],
    ),
    ({"tool": "mcp__git__merge", "match": "*"}, [{}], []),
    (
        {"tool": "Edit", "match": "./src/generated/"},
        [
            "sed -i s/a/b/ src/generated/a.ts",
            "sed -Ei '' -e s/a/b/ -e 3d b.ts /project/src/generated/a.ts",
            "cd src && perl -pi -e s/a/b/ generated/a.ts",
            "yq -i '.a = 1' src/generated/a.yml",
            "cat > src/generated/a.ts <<'EOF'\nx\nEOF",
            "echo x >> ./src/generated/a.ts",
            "printf x | sudo tee -a src/generated/a.ts > /dev/null",
            "tee src/generated/a.ts <<< x",
        ],
        [
            "sed -n 1,9p src/generated/a.ts",
            "sed -i s/a/b/ src/a.ts && cat src/generated/a.ts",
            "sed -i 's|src/generated|gen|' tsconfig.json",
            "perl -Mstrict -ne print src/generated/a.ts",
            "echo src/generated >> .gitignore",
            "cat src/generated/a.ts > /tmp/a.ts",
            "codegen > src/generated/a.ts",
            "codegen | tee src/generated/a.ts",
            "cd web && echo x > src/generated/a.ts",
        ],
    ),
    (
        {"tool": "Edit", "match": "*.ts", "with": ["console.log"]},
        ["echo 'console.log(1)' >> a.ts", "sed -i '3i console.log(1)' a.ts", "sed -i 's/log(/console.log(/' a.ts"],
        ["sed -i '/console.log/d' a.ts", "sed -i 's/console.log(1)/console.log(2)/' a.ts", "echo console.log > a.md"],
    ),
    ({"tool": "Write", "match": "*.md"}, ["echo x > a.md"], ["echo x >> a.md", "sed -i s/a/b/ a.md"]),
    (
        {"tool": "Read", "match": "*.md"},
        ["cat a.md", "cd docs; less a.md"],
        ["echo x > a.md", "head -5 a.md", "cat a.md | wc -l", "cat a.md > b.txt"],
    ),
    (
        {"tool": "Bash", "match": "npm install"},
        [
            "rtk npm install",
            "rtk proxy npm install",
            "docker exec -it -w /app web npm install",
            "docker compose -f dev.yml -p shop exec -T web npm install",
            "docker-compose run --rm -e CI=1 web sh -c 'cd app && npm install'",
            "podman run --rm -v .:/app node:22 npm install",
            "kubectl -n dev exec deploy/web -c app -- npm install",
            "ssh -p 22 me@host 'cd app; npm install'",
            "ssh host <<E\nnpm install\nE",
            "vagrant ssh -c 'npm install'",
            "su me -c 'npm install'",
            "flock /tmp/a npm install",
            "echo 'npm install' | bash",
            "watch -n 5 'npm install'",
        ],
        [
            "docker logs npm install",
            "docker exec npm install",
            "docker exec web echo npm install",
            "ssh host grep 'npm install' a.log",
            "rtk grep npm install",
            "corepack npm install",
        ],
    ),
    (
        {"tool": "Bash", "match": "prettier", "inside": ["launchers"]},
        ["npx -y prettier@3 .", "pnpm --filter web exec prettier .", "yarn prettier", "uv run python -m prettier"],
        ["docker exec a prettier", "pnpm add prettier", "npm install prettier", "uv add prettier"],
    ),
    ({"tool": "Bash", "match": "sed -i"}, ["docker exec a sed -i 1d b"], ["docker exec -i a sed 1d b"]),
    ({"tool": "Bash", "match": "psql", "unless": ["docker"]}, ["psql"], ["docker exec db psql"]),
    ({"tool": "Bash", "match": "redis-cli", "with": ["FLUSHALL"]}, ["echo FLUSHALL | redis-cli"], ["redis-cli GET a"]),
    (
        {"tool": "Bash", "match": "pytest $"},
        ["pytest", "pytest -q -n 4 2>&1 | tail"],
        ["pytest a.py", "pytest -x a.py", "pytest -k login"],
    ),
    (
        {"tool": "Bash", "match": "rm", "with": ["data/", "data/*"]},
        ["rm -r data", "rm data/a.csv", "cd data && rm a", "rm /project/data/a"],
        ["rm database", "(cd data; ls); rm a", "cd data; cd -; rm a", "cd data; rm ../a"],
    ),
    (
        {"tool": "Bash", "match": "mogrify*photos/*"},
        ["mogrify -strip photos/a.jpg", "cd photos && mogrify *.jpg"],
        ["mogrify build/a.jpg", "ls photos/a.jpg"],
    ),
    ({"tool": "Bash", "match": "composer update", "unless": ["*/*"]}, ["cd api && composer update"], []),
    (
        {"tool": "Edit", "match": "./src/generated/"},
        [
            "cp a.ts src/generated/",
            "jq . a.json > b && mv b src/generated/a.json",
            "(cd web && ls) && echo x > src/generated/a.ts",
            'cd "$(git rev-parse --show-toplevel)/src" && echo x > generated/a.ts',
            "docker exec web sed -i 1d src/generated/a.ts",
        ],
        ["cp src/generated/a.ts /tmp/", "rm -r src/generated", "cp -r src/generated backup"],
    ),
    ({"tool": "Edit", "match": "./**/*.sql"}, [_edit("a.sql")], [{"file_path": "/tmp/a.sql"}]),
    ({"tool": "Edit", "match": "*/src/test/*"}, [_edit("src/test/a/A.java"), _edit("a/src/test/A.java")], []),
    (
        {"tool": "WebFetch", "match": "medium.com"},
        [{"url": "https://a.medium.com/b"}, "curl -sL https://medium.com/a | head"],
        [{"url": "https://freemedium.com"}, "curl -d medium.com https://a.test", "grep medium.com a"],
    ),
    (
        {"tool": "mcp__git__push", "match": "branch: main"},
        [{"branch": "main"}, {"branch": "Main", "force": True}],
        [{"branch": "maintenance-2"}, {"branch": "main-2"}, {"base_branch": "main"}],
    ),
    ({"tool": "mcp__git__push", "match": "branch: release*"}, [{"branch": "releases/2"}], [{"branch": "prerelease"}]),
    ({"tool": "WebSearch", "match": "秘密"}, [{"query": "这是秘密项目"}], []),
]

CAUGHT = [(pattern, call) for pattern, calls, _ in _TABLE for call in calls]
SPARED = [(pattern, call) for pattern, _, calls in _TABLE for call in calls]

# Each is repeated to fill a long line. `{}` is a number, so that no two are alike.
LONG_LINES = [
    "a;",
    "a{};",
    "npm a{};",
    "a|",
    "echo {}|",
    "a ",
    "-a ",
    "'a'",
    "\\a",
    "$(a)",
    "`a` ",
    "(",
    "$((",
    "${",
    ">a",
    "echo >a{}.ts;",
    "A=1 ",
    "cd a;",
    "eval ",
    "env env env a{};",
    "sh -c 'a{};b';",
    "docker exec a b{};",
    "find -exec ",
    "sed -i s/a/b/ a{}.ts;",
    "cat <<E\n$(a)\nE\n",
]


def long_line(shape):
    pieces = (shape.replace("{}", str(number)) for number in range(300_000 // len(shape.replace("{}", "12345")) + 1))
    return "".join(pieces)
