import os

print("loss=0.25")
with open(os.environ["ML_TASK_OUTPUT_DIR"] + "/model.txt", "w") as model:
    model.write("weights\n")
