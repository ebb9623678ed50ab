// Search finds the passages of a folder's text files that are nearest in meaning to a query. It embeds both with
// sentence-transformers/all-MiniLM-L6-v2, on the device that GOMLX_BACKEND names or else the best.
//
//	go run ./search search/testdata/notes "what do bees eat in winter?"
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"

	_ "github.com/vkcompute/vkcompute/integrations/gomlx"
)

const usage = `Usage: search [flags] FOLDER [QUERY]
Finds the passages of the folder's text files that mean most nearly the same as the query.
Without a query, it answers each line of its input.`

// options is the command line.
type options struct {
	folder, query, modelFolder string
	dtype                      dtypes.DType
	results                    int
}

func main() {
	o, err := parse(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "search:", err)
		os.Exit(1)
	}
}

// parse explains its own errors.
func parse(args []string, messages io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("search", flag.ContinueOnError)
	flags.SetOutput(messages)
	flags.Usage = func() {
		fmt.Fprintln(messages, usage)
		flags.PrintDefaults()
	}
	flags.StringVar(&o.modelFolder, "model", "", "a `folder` with config.json, vocab.txt and model.safetensors, in place of a download")
	flags.IntVar(&o.results, "n", 5, "how many passages to show")
	inHalves := flags.Bool("f16", false, "compute in 16-bit floats, which is faster on a GPU")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch {
	case flags.NArg() == 0:
		err = errors.New("no folder is given")
	case o.results < 1:
		err = errors.New("-n must be at least 1")
	case strings.HasPrefix(flags.Arg(1), "-"):
		err = fmt.Errorf("the flag %s must come before the folder", flags.Arg(1))
	}
	if err != nil {
		fmt.Fprintln(messages, err)
		flags.Usage()
		return o, err
	}
	o.folder, o.query, o.dtype = flags.Arg(0), strings.Join(flags.Args()[1:], " "), dtypes.Float32
	if *inHalves {
		o.dtype = dtypes.Float16
	}
	return o, nil
}

func run(o options) error {
	backend, err := compute.New()
	if err != nil {
		return err
	}
	defer backend.Finalize()
	return search(context.Background(), backend, o, os.Stdin, os.Stdout, newProgress(os.Stderr))
}

func search(ctx context.Context, backend compute.Backend, o options, queries io.Reader, answers io.Writer, p *progress) error {
	defer p.endLine()
	documents, err := readDocuments(o.folder, p)
	if err != nil {
		return err
	}
	m, err := loadModel(ctx, backend, o, p)
	if err != nil {
		return err
	}
	defer m.Close()
	passages, err := m.index(documents, p)
	if err != nil {
		return err
	}
	answer := func(query string) error {
		vector, err := m.embed(query)
		if err != nil {
			return err
		}
		for _, found := range nearest(passages, vector, o.results) {
			fmt.Fprintf(answers, "%.3f  %s:%d\n       %s\n", found.score, found.path, found.line, excerpt(found.text))
		}
		return nil
	}
	if strings.TrimSpace(o.query) != "" {
		return answer(o.query)
	}
	p.note("Type a query on each line.")
	lines := bufio.NewScanner(queries)
	for lines.Scan() {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		if err := answer(lines.Text()); err != nil {
			return err
		}
		fmt.Fprintln(answers)
	}
	return lines.Err()
}
