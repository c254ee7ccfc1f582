# One comparison in four shards. Apply volume.yaml before it, and merge.yaml once it is complete.
apiVersion: batch/v1
kind: Job
metadata:
  name: fleet-chaos-shards
spec:
  completionMode: Indexed
  completions: 4 # the same as SHARDS
  parallelism: 4
  # A shard's next pod goes on from the runs that the last one finished.
  backoffLimit: 8
  podFailurePolicy:
    rules:
      # Bad input is as bad the second time.
      - action: FailJob
        onExitCodes: { operator: In, values: [2] }
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: shard
          image: fleet-chaos # built from the Dockerfile beside this file, and pushed to your registry
          imagePullPolicy: IfNotPresent
          env:
            - { name: SCENARIOS, value: core }
            - { name: BASELINE, value: triage }
            - { name: CANDIDATE, value: default }
            - { name: SEEDS, value: "1200" }
            - { name: SHARDS, value: "4" }
            # Each study needs a folder of its own, the same as in merge.yaml.
            - { name: STUDY, value: /results/first }
          # Completion indexes count from 0, and shards from 1.
          command:
            - sh
            - -c
            - >-
              exec fleet-chaos compare $SCENARIOS --baseline "$BASELINE" --candidate "$CANDIDATE" --seeds "$SEEDS"
              --shard "$((JOB_COMPLETION_INDEX + 1))/$SHARDS" --workers 2 --out "$STUDY/shards"
          resources:
            requests: { cpu: 2, memory: 1Gi }
            limits: { memory: 1Gi }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: fleet-chaos-results }
