import json

import numpy as np
import pytest
import torch
import transformers
from rapidfuzz.distance import Levenshtein

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.backends import load_recognizer
from device_app.errors import PackError
from device_app.hear.mel import log_mel
from device_app.hear.whisper import FORMAT, FULL_WINDOW, SETTINGS_FILE, WhisperRecognizer
from device_app.hear.whisper_convert import PADDING_TEXTS, convert_whisper
from device_app.neural.checkpoint import Checkpoint
from device_app.neural.convert import converting
from device_app.neural.prefix_tree import PrefixTree
from device_app.neural.search import Search
from device_app.neural.transformer import Transformer
from device_app.packs.pack import Model
from tests.rigs.speech import said, words
from tests.rigs.whisper import tiny_whisper

SENTENCE = "The doctor will look at your shoulder in a few minutes."


@pytest.fixture(scope="module")
def tiny(pack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whisper")
    utterances = [Audio(said(text), HEARING_RATE_HZ) for text in PADDING_TEXTS]
    convert_whisper(tiny_whisper(), folder, "en", {"alphabet": "A-Za-z'"}, utterances)
    return WhisperRecognizer(Model("tiny", "whisper", folder))


def test_the_spectrogram_is_whispers_but_for_its_level(pack):
    samples = np.pad(said(SENTENCE), 800)
    theirs = transformers.WhisperFeatureExtractor()(samples, sampling_rate=HEARING_RATE_HZ).input_features[0]
    ours = log_mel(samples, 3000, 80)
    assert np.abs((ours - ours.max()) - (theirs - theirs.max())).max() < 0.01
    assert np.abs(log_mel(samples / 100, 3000, 80) - ours).max() < 0.01


def test_whisper_scores_a_sentence_as_transformers_does(tiny):
    samples = said(SENTENCE)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_whisper())
    prompt = tokenizer.convert_tokens_to_ids(["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"])
    ids = tokenizer.encode(" " + SENTENCE, add_special_tokens=False)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(tiny_whisper())
    with torch.no_grad():
        mel = torch.tensor(log_mel(samples, 3000, 80))[None]
        logits = model(mel, decoder_input_ids=torch.tensor([prompt + ids])).logits[0, len(prompt) - 1 : -1]
    theirs = logits.log_softmax(-1)[range(len(ids)), ids].numpy()
    tokens = tiny.vocabulary.encode(SENTENCE)
    assert [tiny.vocabulary.pieces[token].decode() for token in tokens] == [tokenizer.decode(id_) for id_ in ids]
    for positions, tolerance in (FULL_WINDOW, 0.1), (None, 0.2):
        ours = tiny.search(samples, positions).force([tokens])[0].log_probs[:-1]
        assert np.abs(ours - theirs).mean() < tolerance


def test_cached_padding_hears_as_well_as_the_whole_window(pack):
    base = load_recognizer(pack.english.recognizer)
    texts = [
        "Tomorrow.",
        "Thank you.",
        "Open the window.",
        SENTENCE,
        f"{SENTENCE} Please wait outside with your family.",
    ]

    def word_errors(positions):
        heard = [base.vocabulary.decode(base.search(said(text), positions).greedy().tokens) for text in texts]
        return sum(Levenshtein.distance(words(ours), words(text)) for ours, text in zip(heard, texts, strict=True))

    assert word_errors(None) <= word_errors(FULL_WINDOW) + 1 <= 4


@pytest.mark.parametrize(("activation", "shared"), [("swish", True), ("relu", False), ("gelu", True)])
def test_marian_scores_and_searches_as_transformers_does(tmp_path, activation, shared):
    torch.manual_seed(0)
    sizes = {
        f"{stack}_{name}": size
        for stack in ("encoder", "decoder")
        for name, size in (("layers", 2), ("attention_heads", 4), ("ffn_dim", 96))
    }
    config = transformers.MarianConfig(
        vocab_size=50,
        decoder_vocab_size=50,
        d_model=64,
        pad_token_id=49,
        decoder_start_token_id=49,
        eos_token_id=0,
        init_std=0.1,
        scale_embedding=True,
        activation_function=activation,
        share_encoder_decoder_embeddings=shared,
        **sizes,
    )
    model = transformers.MarianMTModel(config).eval()
    model.final_logits_bias.normal_()
    model.save_pretrained(tmp_path / "source")
    with converting(Checkpoint(tmp_path / "source"), tmp_path / "int8") as converter:
        converter.write_encoder()
        converter.write_decoder()
    ours = Transformer(tmp_path / "int8")
    source, target = [5, 9, 30, 7, 0], (11, 3, 40, 8)
    memory = ours.encode(tokens=np.array(source), positions=np.arange(len(source)))
    search = Search(PrefixTree(ours, memory, np.zeros(50, np.float32)), (49,), 0, 6)
    with torch.no_grad():
        theirs = (
            model(torch.tensor([source]), decoder_input_ids=torch.tensor([[49, *target]])).logits[0].log_softmax(-1)
        )
    assert search.force([target])[0].log_probs == pytest.approx(theirs[range(5), [*target, 0]].tolist(), abs=0.06)
    assert search.greedy().tokens[0] == theirs[0, 1:].argmax() + 1


def test_a_whisper_that_an_older_version_converted_is_refused(tmp_path):
    (tmp_path / SETTINGS_FILE).write_text(json.dumps({"format": FORMAT - 1, "language": "en", "mel_bands": 80}))
    with pytest.raises(PackError, match="another version"):
        WhisperRecognizer(Model("old", "whisper", tmp_path))


def test_a_folder_that_is_no_model_is_refused_by_name(tmp_path):
    with pytest.raises(PackError, match=r"config\.json"):
        Checkpoint(tmp_path)
