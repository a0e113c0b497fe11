# Apply once the Job of kubernetes-shards.yaml has ended. This Job fails unless the whole run passed.
apiVersion: batch/v1
kind: Job
metadata:
  name: kasmstar-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
      containers:
        - name: merge
          image: my-app-tests
          # Removing the shards keeps the next run from mistaking one of them for its own.
          command: [sh, -c, "kasmstar merge /results/shard-* --out /results/merged; code=$?; test -f /results/merged/DONE && rm -r /results/shard-*; exit $code"]
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: kasmstar-results
