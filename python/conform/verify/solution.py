"""The worker that runs a solution. It gets inputs, and nothing that the reference computed."""

import base64
import ctypes
import pickle
import signal
import socket
from pathlib import Path
from typing import Any

import torch

from conform.calls import LocalKernel, Request, Signature
from conform.errors import KernelFault
from conform.precision import switches_on, turn_off
from conform.verify.channel import Channel
from conform.verify.models import build, describe_state, member
from conform.worker.abi import UnavailableError
from conform.worker.errors import with_traceback
from conform.worker.file_backend import load
from conform.worker.health import check_up, with_fault

SET_PARENT_DEATH_SIGNAL = 1


def serve(request: dict[str, Any]) -> int:
    ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    channel = Channel(socket.socket(fileno=request["socket"]))
    setup = channel.receive()
    initial, arguments = pickle.loads(base64.b64decode(setup["arguments"]))
    device = torch.device(setup["device"])
    if device.type == "cuda":
        torch.cuda.set_device(device)
    # Lower precision is then the solution's own choice.
    for name in switches_on():
        turn_off(name)
    try:
        model = build(
            member(load(Path(setup["solution"])), "ModelNew"), initial, setup["seed"], setup["dtype"]
        )
        model = model.to(device) if setup["training"] else model.to(device).eval()
    except (Exception, UnavailableError) as error:
        channel.send(
            {
                "kind": "error",
                "message": str(error)
                if isinstance(error, UnavailableError | LookupError)
                else with_traceback(error),
            }
        )
        return 0
    channel.send({"state": describe_state(model)})
    kernel = LocalKernel(model, arguments)
    while True:
        try:
            call = channel.receive()
        except EOFError:
            return 0
        inputs, warmup = (channel.receive_inputs(f"torch:{device}") for _ in range(2))
        try:
            with torch.no_grad():
                outcome = kernel.call(
                    Request(
                        Signature(*call["signature"]),
                        inputs,
                        (),
                        warmup,
                        call["repeats"],
                        call["switches"],
                        call["fill"],
                    )
                )
        except KernelFault as fault:
            channel.send({"kind": fault.kind, "message": str(fault)})
        except Exception as error:
            message, lost = with_traceback(error), check_up(error).fault
            channel.send(
                {
                    "kind": "error",
                    "message": with_fault(message, lost) if lost else message,
                    "lost": bool(lost),
                }
            )
        else:
            facts = {key: value for key, value in vars(outcome).items() if not isinstance(value, list)}
            channel.send({"outcome": facts, "switches": kernel.switches()})
            channel.send_outputs(outcome.outputs)
            channel.send_outputs(outcome.repeated)
