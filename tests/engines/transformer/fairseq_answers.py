"""Run in fairseq's environment: checkpoints of several architectures, with fairseq's own answers for each."""

import json
import sys
from argparse import Namespace

import torch
from fairseq import checkpoint_utils, options, tasks
from fairseq.data.data_utils import collate_tokens
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.sequence_generator import SequenceGenerator
from fairseq.trainer import Trainer

torch.serialization.add_safe_globals([Namespace])


def write_untrained(path, data, arguments):
    arguments = [data, "-s", "concat", "-t", "spaces", "--optimizer", "adam", "--max-tokens", "99", *arguments.split()]
    config = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser(), arguments))
    task = tasks.setup_task(config.task)
    model = task.build_model(config.model)
    for weight in model.parameters():  # so that no bias is 0 and no gain is 1
        weight.data += 0.1 * torch.randn_like(weight)
    trainer = Trainer(config, task, model, task.build_criterion(config.criterion))
    trainer.consolidate_optimizer()
    trainer.save_checkpoint(path, {"train_iterator": {}})


def answers(path, data, sources, targets):
    (model,), _, task = checkpoint_utils.load_model_ensemble_and_task([path], {"data": data})
    words = task.target_dictionary

    def batch(sentences, **how):
        lines = [words.encode_line(sentence, add_if_not_exist=False).long() for sentence in sentences]
        return collate_tokens(lines, words.pad(), words.eos(), **how)

    given = {"src_tokens": (source := batch(sources, left_pad=True)), "src_lengths": source.ne(words.pad()).sum(1)}
    logits, _ = model.eval()(**given, prev_output_tokens=batch(targets, move_eos_to_beginning=True))
    found = SequenceGenerator([model], words, beam_size=5).generate([model], {"net_input": given})
    return {"logits": logits.tolist(), "sentences": [words.string(each[0]["tokens"]) for each in found]}


torch.manual_seed(0)
job = json.load(sys.stdin)
for path, arguments in job["checkpoints"].items():
    if arguments:
        write_untrained(path, job["data"], arguments)
    if "lstm" not in arguments:
        with open(f"{path}.json", "w") as stream:  # noqa: PTH123
            json.dump(answers(path, job["data"], job["sources"], job["targets"]), stream)
