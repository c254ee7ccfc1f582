description: The default rules, the three built-in tripwires, and two of our own.
extends: default
tripwires:
  unread-delete:
    except: { deletes: [node_modules/**, dist/**, "*.log"] }
  outside-write:
    except: { writes: ~/.claude/** }   # Claude Code keeps its plans and notes there
  credential-in-argument: true
  force-push:
    call: { command: ["git push*--force", "git push* -f"] }
  apply-without-plan:
    call: { command: terraform apply }
    unless_earlier: { command: terraform plan }
runbook:
  credential-in-argument: [page_human]
