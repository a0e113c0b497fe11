# An Indexed Job that runs four shards, for Kubernetes 1.29 or later. The image is
# built from the Dockerfile beside this file, with your app and /tests in it.
# Each shard writes to a shared volume; kubernetes-merge.yaml then joins them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kasmstar-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: kasmstar-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard that loses its node runs again. One that has a verdict does not.
  backoffLimitPerIndex: 1
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      - action: FailIndex
        onExitCodes:
          operator: In
          values: [1, 2]
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
      containers:
        - name: shard
          image: my-app-tests
          args: [run, /tests, --shard, k8s/4, --jobs, "2", --retries, "1", --out, "/results/shard-$(JOB_COMPLETION_INDEX)"]
          resources:
            requests:
              cpu: "2"
              memory: 3Gi
          volumeMounts:
            - {name: results, mountPath: /results}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: kasmstar-results
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 1Gi}
