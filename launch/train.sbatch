#!/bin/bash
# One training run over every GPU of the job. From the repository's root, with the environment
# active, and with the workdir and CSPC_CACHE on a shared file system:
#
#   sbatch --nodes=2 --ntasks-per-node=8 --gpus-per-node=8 launch/train.sbatch --config=...
#
# One task per node, and --gpus-per-task, work too. Two minutes before the time limit the run
# checkpoints and exits. Submit it again to resume.
#SBATCH --job-name=cspc
#SBATCH --signal=TERM@120
exec srun --kill-on-bad-exit python launch/train.py --distributed "$@"
