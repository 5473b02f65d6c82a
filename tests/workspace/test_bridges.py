import asyncio
import tempfile
from pathlib import Path

from taskpact.workspace import Bridge, free_port


async def shout(reader, writer):
    writer.write((await reader.readline()).upper())
    writer.close()


async def test_a_bridge_leads_to_its_socket(tree):
    with tempfile.TemporaryDirectory() as folder:
        bridge = Bridge(free_port(), Path(folder, "socket"))
        talk = f"exec 3<>/dev/tcp/127.0.0.1/{bridge.port}; echo $WORD >&3; cat <&3; wait; exit 3"
        async with await asyncio.start_unix_server(shout, bridge.socket):
            output = await tree.run(talk, timeout=60, env={"WORD": "hi"}, bridges=[bridge])
            assert (output.exit_code, output.text) == (3, "HI\n")
            piped = await tree.run("yes | head -1", timeout=60, bridges=[bridge])
            assert (piped.exit_code, piped.text) == (141, "y\n")


async def test_a_mount_is_read_only_at_its_own_path(workspace, tree, tmp_path):
    (file := tmp_path / "shown").write_text("text\n")
    output = await tree.run(f"cat {file}; test -w {file}", timeout=60, mounts=[file])
    assert (output.text, bool(output.exit_code)) == ("text\n", workspace.sandbox.confines)
