// Probot with an empty handler. It is copied beside its node_modules to run.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createNodeMiddleware, Probot } from "probot";

const github = JSON.parse(process.argv[2]);
const probot = new Probot({
  appId: github.app_id,
  privateKey: readFileSync(github.private_key_file, "utf8"),
  secret: github.webhook_secret,
  baseUrl: github.api_url,
  logLevel: "warn",
});
const app = (robot) => robot.on("issue_comment.created", async () => {});
const middleware = await createNodeMiddleware(app, { probot, webhooksPath: "/webhooks/github" });
const server = createServer(middleware).listen(0, "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
