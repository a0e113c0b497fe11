package modeltest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// gguf builds a model file in version 3 of llama.cpp's format: a header, typed
// keys, a list of tensors, and then their data.
type gguf struct {
	keys, index, data []byte
	keyCount, tensors uint64
	random            *rand.Rand
}

// The format's numbers for the types of values.
const (
	ggufUint32 = 4
	ggufInt32  = 5
	ggufFloat  = 6
	ggufBool   = 7
	ggufString = 8
	ggufArray  = 9
)

var little = binary.LittleEndian

func newGGUF(architecture string) *gguf {
	g := &gguf{random: rand.New(rand.NewPCG(1, 2))}
	g.text("general.architecture", architecture)
	return g
}

func appendText(to []byte, text string) []byte {
	return append(little.AppendUint64(to, uint64(len(text))), text...)
}

func appendFloat(to []byte, n float32) []byte { return little.AppendUint32(to, math.Float32bits(n)) }

func aligned(data []byte) []byte { return append(data, make([]byte, -len(data)&31)...) }

func (g *gguf) key(name string, kind uint32, value []byte) {
	g.keys = append(little.AppendUint32(appendText(g.keys, name), kind), value...)
	g.keyCount++
}

func (g *gguf) text(name, value string) { g.key(name, ggufString, appendText(nil, value)) }

func (g *gguf) count(name string, n uint32) { g.key(name, ggufUint32, little.AppendUint32(nil, n)) }

func (g *gguf) real(name string, n float32) { g.key(name, ggufFloat, appendFloat(nil, n)) }

func (g *gguf) flag(name string, on bool) {
	value, _ := binary.Append(nil, little, on)
	g.key(name, ggufBool, value)
}

func list[T any](g *gguf, name string, kind uint32, items []T, add func([]byte, T) []byte) {
	value := little.AppendUint64(little.AppendUint32(nil, kind), uint64(len(items)))
	for _, item := range items {
		value = add(value, item)
	}
	g.key(name, ggufArray, value)
}

// tensor adds 32-bit weights: ones for a vector, which is always a norm, and small noise otherwise. If firstWeight is
// not nil, it sets the first weight of each row.
func (g *gguf) tensor(name string, firstWeight func(row int) float32, sides ...int) {
	g.index = little.AppendUint32(appendText(g.index, name+".weight"), uint32(len(sides)))
	total := 1
	for _, side := range sides {
		g.index, total = little.AppendUint64(g.index, uint64(side)), total*side
	}
	g.index = little.AppendUint64(little.AppendUint32(g.index, 0), uint64(len(g.data)))
	for i := range total {
		weight := float32(g.random.NormFloat64() / 50)
		if len(sides) == 1 {
			weight = 1
		} else if firstWeight != nil && i%sides[0] == 0 {
			weight = firstWeight(i / sides[0])
		}
		g.data = appendFloat(g.data, weight)
	}
	g.data = aligned(g.data)
	g.tensors++
}

func (g *gguf) bytes() []byte {
	head := little.AppendUint64(little.AppendUint64(little.AppendUint32([]byte("GGUF"), 3), g.tensors), g.keyCount)
	return append(aligned(slices.Concat(head, g.keys, g.index)), g.data...)
}

// The sizes of both networks, which have one layer each.
const (
	width  = 32
	hidden = 64
)

// The vocabulary is the 256 bytes, followed by these tokens.
const (
	tokenUnknown = 256 + iota
	tokenBegin
	tokenEndOfTurn
	tokenTurn
	tokenSpace
	tokenOpenCall
	vocabulary
)

// chatTemplate is ChatML with calls in Hermes' style, from which the server
// derives its grammar and parser.
const chatTemplate = `{% if tools %}<|im_start|>system
{{ tools | tojson }}<|im_end|>
{% endif %}{% for turn in messages %}<|im_start|>{{ turn.role }}
{{ turn.content or '' }}{% for call in turn.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`

// languageModel returns a model that writes noise in printable ASCII.
func languageModel() []byte {
	const normal, unknown, control, userDefined, rawByte = 1, 2, 3, 4, 6
	var tokens []string
	for b := range 256 {
		tokens = append(tokens, fmt.Sprintf("<0x%02X>", b))
	}
	tokens = append(tokens, "<unk>", "<s>", "<|im_end|>", "<|im_start|>", "▁", "<tool_call>\n{")
	kinds := append(slices.Repeat([]uint32{rawByte}, 256), unknown, control, control, control, normal, userDefined)

	g := newGGUF("llama")
	g.count("llama.context_length", 1<<17)
	g.count("llama.embedding_length", width)
	g.count("llama.feed_forward_length", hidden)
	g.count("llama.block_count", 1)
	g.count("llama.attention.head_count", 1)
	g.real("llama.attention.layer_norm_rms_epsilon", 1e-5)
	g.text("tokenizer.ggml.model", "llama")
	list(g, "tokenizer.ggml.tokens", ggufString, tokens, appendText)
	list(g, "tokenizer.ggml.scores", ggufFloat, make([]float32, vocabulary), appendFloat)
	list(g, "tokenizer.ggml.token_type", ggufInt32, kinds, little.AppendUint32)
	g.count("tokenizer.ggml.unknown_token_id", tokenUnknown)
	g.count("tokenizer.ggml.bos_token_id", tokenBegin)
	g.count("tokenizer.ggml.eos_token_id", tokenEndOfTurn)
	g.flag("tokenizer.ggml.add_space_prefix", false)
	g.text("tokenizer.chat_template", chatTemplate)

	// Every token's first feature is 1, so the first column of the output acts as a bias. The bias suppresses the bytes
	// that would be invalid UTF-8, which the server rejects.
	g.tensor("token_embd", func(int) float32 { return 1 }, width, vocabulary)
	g.tensor("output", func(token int) float32 {
		if token > ' ' && token <= '~' || token == tokenEndOfTurn {
			return 0
		}
		return -5
	}, width, vocabulary)
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		g.tensor(name, nil, width)
	}
	for _, name := range []string{"q", "k", "v", "output"} {
		g.tensor("blk.0.attn_"+name, nil, width, width)
	}
	g.tensor("blk.0.ffn_gate", nil, width, hidden)
	g.tensor("blk.0.ffn_up", nil, width, hidden)
	g.tensor("blk.0.ffn_down", nil, hidden, width)
	return g.bytes()
}

// projector returns the network that turns an image into tokens, in Gemma 3's shape.
func projector() []byte {
	const side, patch = 128, 8
	g := newGGUF("clip")
	g.flag("clip.has_vision_encoder", true)
	g.flag("clip.use_gelu", true)
	g.text("clip.projector_type", "gemma3")
	g.count("clip.vision.image_size", side)
	g.count("clip.vision.patch_size", patch)
	g.count("clip.vision.embedding_length", width)
	g.count("clip.vision.feed_forward_length", hidden)
	g.count("clip.vision.projection_dim", width)
	g.count("clip.vision.block_count", 1)
	g.count("clip.vision.attention.head_count", 1)
	g.real("clip.vision.attention.layer_norm_epsilon", 1e-5)
	list(g, "clip.vision.image_mean", ggufFloat, []float32{0.5, 0.5, 0.5}, appendFloat)
	list(g, "clip.vision.image_std", ggufFloat, []float32{0.5, 0.5, 0.5}, appendFloat)

	g.tensor("v.patch_embd", nil, patch, patch, 3, width)
	g.tensor("v.position_embd", nil, width, side/patch*side/patch)
	for _, name := range []string{"v.blk.0.ln1", "v.blk.0.ln2", "mm.soft_emb_norm"} {
		g.tensor(name, nil, width)
	}
	for _, name := range []string{"q", "k", "v", "out"} {
		g.tensor("v.blk.0.attn_"+name, nil, width, width)
	}
	g.tensor("v.blk.0.ffn_up", nil, width, hidden)
	g.tensor("v.blk.0.ffn_down", nil, hidden, width)
	g.tensor("mm.input_projection", nil, width, width)
	return g.bytes()
}
