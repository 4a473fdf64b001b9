//! The places that hold credentials. What is secret by its name, anywhere, is in `hilt_config::secrets`.

use hilt_ext::Workspace;
use hilt_sys::AbsPath;

use super::expand;

const PLACES: &str = "
    ~/.ssh, ~/.aws, ~/.gnupg, ~/.azure, ~/.kube, ~/.oci, ~/.config/gcloud, ~/.config/doctl, ~/.config/rclone, ~/.s3cfg
    ~/.netrc, ~/.git-credentials, ~/.config/git/credentials, ~/.config/gh, ~/.config/glab-cli, ~/.config/hub
    ~/.npmrc, ~/.pypirc, ~/.gem/credentials, ~/.cargo/credentials, ~/.cargo/credentials.toml, ~/.config/pypoetry/auth.toml
    ~/.docker/config.json, ~/.config/containers/auth.json, ~/.terraform.d/credentials.tfrc.json, ~/.vault-token
    ~/.pgpass, ~/.my.cnf, ~/.cache/huggingface/token, ~/.config/sops/age, ~/.config/op, ~/.password-store
    $KUBECONFIG, $GNUPGHOME, $DOCKER_CONFIG/config.json, $GH_CONFIG_DIR/hosts.yml, $AWS_SHARED_CREDENTIALS_FILE
    $GOOGLE_APPLICATION_CREDENTIALS

    ~/.claude.json, ~/.claude/.credentials.json, $CLAUDE_CONFIG_DIR/.credentials.json, ~/.codex/auth.json
    $CODEX_HOME/auth.json, ~/.pi/agent/auth.json, ~/.damocles/pi/agent/auth.json, ~/.config/damocles/secrets.json
    ~/.config/dirge/config.json, ~/.local/share/dirge/auth.json, ~/.local/share/opencode/auth.json
    ~/.gemini/oauth_creds.json, ~/.config/github-copilot

    ~/.local/share/keyrings, ~/.local/share/kwalletd, ~/.pki, ~/Library/Keychains, ~/Library/Cookies
    ~/.mozilla, ~/.config/mozilla, ~/snap/firefox, ~/.thunderbird, ~/.config/google-chrome, ~/.config/chromium
    ~/.config/BraveSoftware, ~/.config/microsoft-edge, ~/Library/Application Support/Google/Chrome
    ~/Library/Application Support/Firefox, ~/Library/Application Support/BraveSoftware

    ~/.bash_history, ~/.zsh_history, ~/.zhistory, ~/.histfile, ~/.history, ~/.local/share/fish/fish_history, $HISTFILE
    ~/.local/share/atuin, ~/.python_history, ~/.node_repl_history, ~/.psql_history, ~/.mysql_history, ~/.sqlite_history

    /etc/shadow, /etc/shadow-, /etc/gshadow, /etc/gshadow-, /etc/ssl/private";

/// In hilt's config folder, and in its data folder. Sessions quote whatever was read in them.
const OUR_CONFIG: [&str; 3] = ["config.json", "config.local.json", "mcp.json"];
const OUR_DATA: [&str; 6] = ["sessions", "checkpoints", "graph", "displaced", "usage", "credentials.json"];

pub(super) fn places(workspace: &Workspace) -> Vec<AbsPath> {
    let dirs = &workspace.dirs;
    let ours =
        OUR_CONFIG.map(|name| dirs.config.join(name)).into_iter().chain(OUR_DATA.map(|name| dirs.data.join(name)));
    // A variable may name the home folder, as `GNUPGHOME=~` does.
    expand(PLACES, workspace).chain(ours).filter(|path| !dirs.home.starts_with(path)).collect()
}
