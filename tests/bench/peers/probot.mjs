// A Probot app that is handed each event, and does nothing with it.
export default (app) => {
  app.on("pull_request", () => {});
};
